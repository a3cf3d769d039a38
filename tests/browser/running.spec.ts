import { expect, LESSONS, Playground, test, tideline } from "./playground";

const SKETCH = `send clicks
1s alice
3s bob
6s alice
4s alice arrives=7s
8s bob
2s bob arrives=9s
11s alice
13s bob

query typed from=clicks
window tumbling size=5s grace=2s
aggregate n=count(*)`;

test("a typed record is dropped, kept with more grace, and shared with a new profile", async ({ playground, page, browser }) => {
  await playground.write("# typed\n");
  await page.keyboard.type(SKETCH);
  await expect(await playground.rows("Dropped")).toHaveText([/^9sbob2s/]);
  await expect(page.locator("[data-remark=dropped]")).toHaveText("2s bob arrives=9s");

  await playground.editor.focus();
  for (const key of ["ArrowUp", "End", "Backspace", "Backspace", "4", "s"]) await page.keyboard.press(key);
  await expect(await playground.rows("Dropped")).toHaveCount(0);
  const results = await playground.rows("Results");
  await expect(results.nth(5)).toHaveText("9sbob[0s, 5s)2update");

  const stranger = await new Playground(await browser.newPage()).open(await playground.share());
  await expect(stranger.editor).toContainText("grace=4s");
  await expect(await stranger.rows("Results")).toHaveText(await results.allTextContents());
});

test("a broken text keeps the last picture, and its error has a fix", async ({ playground, page }) => {
  await playground.write(SKETCH.replace("grace=2s", "grace=9s"));
  await playground.expectCount("0 late");
  await playground.write(SKETCH.replace("tumbling", "tumblin"));
  await expect(playground.why).toContainText(/Line 12.*tumbling/);
  await expect(page.getByText("Stale")).toBeVisible();
  await playground.expectCount("0 late");

  await playground.why.getByRole("button").click();
  await playground.expectCount("1 late");
  await expect(page.getByText("Stale")).toBeHidden();
});

test("the engine switch edits the text", async ({ playground }) => {
  await playground.button("Flink").click();
  await expect(playground.editor).toContainText("query counts from=clicks engine=flink");
  await expect(playground.button("Flink")).toHaveAttribute("aria-pressed", "true");
  await expect((await playground.rows("Results")).first()).toContainText("final");
});

test("every view follows the playhead", async ({ playground, page }) => {
  await playground.write(SKETCH.replace("grace=2s", "grace=9s"));
  await playground.expectCount("0 late");
  await page.getByLabel("Playhead").press("Home");
  await expect(playground.clock).toHaveText("1s");
  await playground.expectCount("1 read");
  await playground.button("Step forward").click();
  await playground.button("Step forward").click();
  await expect(playground.clock).toHaveText("6s");
  await playground.button("Step back").click();
  await expect(await playground.rows("Results")).toHaveText([/^1salice/, /^3sbob/]);

  await page.getByLabel("Speed").selectOption("4×");
  await playground.button("Play").click();
  await expect(playground.clock).toHaveText("13s");
  await expect(playground.button("Play")).toBeVisible();
});

test("newer text drops a long run", async ({ playground, page }) => {
  await playground.write("generate a count=15000000 rate=1000/s\nquery q from=a\naggregate n=count(*)");
  await expect(page.getByText("Running")).toBeVisible();
  await playground.write("send a\n1s x\n2s x\nquery q from=a\naggregate n=count(*)");
  await playground.expectCount("2 read");
});

test("a dead worker is replaced", async ({ page }) => {
  const playground = await new Playground(page).open();
  const replaced = page.waitForEvent("worker");
  await page.workers()[0]?.evaluate(() => {
    reportError(new Error("out of memory"));
  });
  await replaced;
  await playground.write(SKETCH.replace("grace=2s", "grace=9s"));
  await playground.expectCount("0 late");
});

for (const { file, title } of LESSONS) {
  const large = title.includes("million");
  test(`"${title}" holds, and Wasm agrees with the command`, { tag: large ? "@release" : [] }, async ({ playground }) => {
    tideline(["check", file]);
    await playground.choose(title);
    const [what, format] = large ? ["Results as CSV", "csv"] : ["All topics as JSON", "json"];
    expect(String(await playground.save(what)).trim()).toBe(tideline(["run", file, "--format", format]).trim());
  });
}
