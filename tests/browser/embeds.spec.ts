import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { CLICKS, EXERCISE, expectLive, frameAddress, SCRIPT, test } from "./host";
import { expect, SITE, tideline, test as inPlayground } from "./playground";

const element = (text: string, attributes = "") => `<tideline-scenario ${attributes}><pre>${text}</pre></tideline-scenario>`;
const first = (page: Page) => page.locator("iframe").first().contentFrame();

const KINDS = {
  iframe: () => `<iframe title="Clicks" width="100%" height="760" loading="lazy" src="${frameAddress(CLICKS)}"></iframe>`,
  element: () => SCRIPT + element(CLICKS),
  "element with src": () => `${SCRIPT}<tideline-scenario src="clicks.tide"></tideline-scenario>`,
  fence: () => `${SCRIPT}<pre><code class="language-tideline">${CLICKS}</code></pre>`,
};

const { origin } = new URL(SITE || "about:blank");
const CONDITIONS = {
  "on another origin": {},
  // A sandbox passes down to frames, so this is `sandbox="allow-scripts"` for the element's own frame too.
  "in a sandbox": { policy: "sandbox allow-scripts" },
  "under a strict policy": { policy: `default-src 'none'; script-src ${origin}; frame-src ${origin}; connect-src 'self'; img-src 'self'; require-trusted-types-for 'script'` },
  "in a right-to-left page": { root: 'lang="he" dir="rtl"' },
};

const files = { "clicks.tide": CLICKS };

/** Keeps what embeds post to the page in `window.heard`. */
async function record(page: Page): Promise<(news: string) => Promise<unknown>> {
  await page.addInitScript(`heard = []; addEventListener("message", ({ data }) => heard.push(data))`);
  return (news) => page.evaluate(`heard.findLast((data) => (data.tideline ?? data.subject) === "${news}")`);
}

for (const [kind, html] of Object.entries(KINDS)) {
  for (const [condition, extra] of Object.entries(CONDITIONS)) {
    test(`the ${kind} works ${condition}`, async ({ page, visit }) => {
      await visit(html(), { ...extra, files });
      await expectLive(first(page));
      await first(page).locator("button.fix").click();
      await expect(first(page).locator(".cm-content")).toContainText("grace=3.001s");
    });
  }

  test(`the ${kind} works ten to a page`, async ({ page, visit }) => {
    test.slow();
    await visit(html().repeat(10), { files });
    await expect(page.locator("iframe")).toHaveCount(10);
    for (const frame of await page.locator("iframe").all()) {
      await frame.scrollIntoViewIfNeeded();
      await expectLive(frame.contentFrame());
    }
  });
}

test("a sandboxed iframe loads a language and regular expressions", async ({ page, visit }) => {
  const text = "send a\n1s abba\nquery q from=a\naggregate part=max(regexp_extract('b+', key))";
  await visit(`<iframe sandbox="allow-scripts" title="Q" width="800" height="700" src="${frameAddress(text, "&lang=ru&panels=tables")}"></iframe>`);
  await expect(first(page).locator("tbody tr")).toContainText(["bb"]);
  await expect(first(page).getByRole("link")).toHaveText("Открыть в Tideline");
});

test("a learner solves an exercise, and the host gets the score", async ({ page, visit }) => {
  const heard = await record(page);
  await visit(`${SCRIPT}${element(EXERCISE)}<script>addEventListener("tideline-score", ({ detail }) => (document.title = detail.points))</script>`);
  const embed = first(page);
  await expect(embed.locator(".goals")).toContainText("expected late=0, but the run has late=1");
  await expect(embed.locator(".cm-content")).not.toContainText("solution");
  await expect.poll(() => heard("score")).toMatchObject({ points: 0, possible: 1, solved: false });

  await embed.locator(".cm-line", { hasText: "arrives=9s" }).click();
  await page.keyboard.press("Backspace");
  await expect(embed.locator(".cm-content")).toContainText("arrives=9s");

  await embed.locator(".cm-line", { hasText: "grace=2s" }).click();
  for (const key of ["End", "Backspace", "Backspace", "4", "s"]) await page.keyboard.press(key);
  await expect(embed.locator(".verdict")).toHaveText("Solved.");
  await expect.poll(() => heard("score")).toEqual({ tideline: "score", points: 1, possible: 1, solved: true, peeked: false });
  await expect(page).toHaveTitle("1");
  const link = await embed.getByRole("link", { name: "Open in Tideline" }).getAttribute("href");
  expect(tideline(["explain", link ?? ""])).toContain("No record was dropped");
});

test("a fix may add lines after a lesson's hidden ones", async ({ page, visit }) => {
  await visit(SCRIPT + element('send a\n  1s k\nquery q from=a engine=flink\n  window tumbling size=5s\n  aggregate n=count(*)\nnote "Wait."'));
  await first(page).locator("button.fix").click();
  await expect(first(page).locator(".cm-content")).toContainText("end input");
});

test("the host loads, seeks and gets results, and nobody else is heard", async ({ page, visit }) => {
  const heard = await record(page);
  await visit(`<iframe title="Clicks" width="800" height="700" src="${SITE}?embed"></iframe><iframe title="Other" srcdoc=""></iframe>`);
  await expect.poll(() => heard("ready")).toBeTruthy();
  const post = (order: object) => page.evaluate(`frames[0].postMessage(${JSON.stringify(order)}, "*")`);
  for (const order of [{ tideline: "load", text: CLICKS }, { tideline: "seek", to: "8s" }, { tideline: "results" }]) await post(order);
  await expect(first(page).locator("time")).toHaveText("8s");
  await expect.poll(() => heard("results")).toEqual({ tideline: "results", ...(JSON.parse(tideline(["run", "-", "--format", "json"], CLICKS)) as object) });
  expect(await heard("lti.frameResize")).toMatchObject({ height: expect.any(Number) });

  await page.frames()[2]?.evaluate(`parent.frames[0].postMessage({ tideline: "load", text: "title Other" }, "*")`);
  await post({ tideline: "seek", to: "1s" });
  await expect(first(page).locator("time")).toHaveText("1s");
  await expect(first(page).locator("h1")).toHaveText("Late clicks");

  await post({ tideline: "load", text: "sned clicks" });
  await expect.poll(() => heard("ran")).toMatchObject({ errors: [expect.stringContaining("Line 1.")] });
});

test("options choose the panels, the start, the theme and whether it can be edited", async ({ page, visit }) => {
  await visit(SCRIPT + element(CLICKS, 'panels="progress,why,player,script" readonly at="8s" theme="dark"'));
  const embed = first(page);
  await expect(embed.locator("time")).toHaveText("8s");
  await expect(embed.getByRole("application")).toHaveAccessibleName("Progress");
  await expect(embed.locator(".embed")).toHaveCSS("background-color", "rgb(18, 22, 29)");
  await expect(embed.locator(".cm-content")).toHaveAttribute("contenteditable", "false");
  await embed.getByRole("button", { name: "Step forward" }).click();
  await embed.locator("button.fix").click();
  await expect(embed.locator(".notice")).toContainText("read-only");
});

test("an element loads in view, fits its content, pauses out of view and leaves the host alone", async ({ page, visit }) => {
  const gap = '<div style="height: 3000px"></div>';
  const slow = `${CLICKS}run until=20s`;
  await visit(`${SCRIPT}${gap}${element(slow, "autoplay")}${gap}<script>onkeydown = () => (document.title = "key")</script>`);
  const [frame, embed] = [page.locator("iframe"), first(page)];
  await expect(frame).not.toHaveAttribute("src");
  await frame.scrollIntoViewIfNeeded();
  await expect(embed.getByRole("button", { name: "Pause" })).toBeVisible();
  await page.evaluate("scrollTo(0, 0)");
  await expect(embed.getByRole("button", { name: "Play", exact: true })).toBeAttached();
  expect(await page.evaluate("scrollY")).toBe(0);
  await expect(embed.locator("time")).not.toHaveText("20s");

  await embed.getByRole("application").click();
  await expect.poll(async () => Math.abs(((await frame.boundingBox())?.height ?? 0) - ((await embed.locator(".embed").boundingBox())?.height ?? 9))).toBeLessThan(1);
  await page.keyboard.press("ArrowRight");
  const before = await page.evaluate<number>("scrollY");
  await page.mouse.wheel(0, 200);
  await expect.poll(() => page.evaluate("scrollY")).toBeGreaterThan(before);
  await expect(page).toHaveTitle("Course");
  expect(await page.evaluate("document.styleSheets.length")).toBe(0);
});

test("an author supplies a language, and their text is never HTML", async ({ page, visit }) => {
  const text = `${CLICKS}note "&lt;img src=x onerror=alert(1)> *kerning* \`n\`"`;
  await visit(SCRIPT + element(text, 'messages="nl.txt"'), { files: { "nl.txt": "language = nl\nembed-open = <b>Openen</b>\ndropped = Verworpen." } });
  await expect(first(page).getByRole("link")).toHaveText("<b>Openen</b>");
  await expect(first(page).locator(".why")).toContainText("Verworpen. bob’s record");
  await expect(first(page).locator(".card")).toHaveText("<img src=x onerror=alert(1)> kerning n");
});

for (const theme of ["light", "dark"]) {
  test(`an exercise is accessible in the ${theme} theme`, async ({ page }) => {
    await page.goto(frameAddress(EXERCISE, `&theme=${theme}`));
    await expect(page.locator(".cm-content")).toContainText("clicks");
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  });
}

for (const way of ["iframe", "Element"]) {
  test(`the Share dialog previews the ${way}, and its code works as pasted`, async ({ page, visit }) => {
    await page.goto(tideline(["share", "-", "--site", SITE], CLICKS).trim());
    for (const name of ["Share", "Embed in a course page", "Tables", way]) await page.getByRole("button", { name, exact: true }).click();
    await expect(first(page).locator(".tables")).toBeVisible();
    await visit(await page.getByLabel("Code to paste").inputValue());
    await expectLive(first(page));
    await expect(first(page).locator(".tables")).toBeVisible();
  });
}

inPlayground("a saved page runs from disk with no network", async ({ playground, browser }, { outputDir }) => {
  inPlayground.slow();
  await playground.write(`${CLICKS}  where regexp_extract('.+', key) <> '</script>'`);
  const download = playground.page.waitForEvent("download");
  await playground.button("Save").click();
  await playground.button(/^Page that runs offline/).click();
  await (await download).saveAs(`${outputDir}/clicks.html`);
  const page = await browser.newPage({ offline: true });
  await page.goto(`file://${outputDir}/clicks.html`);
  await page.locator("button.fix").click();
  await expect(page.locator(".cm-content")).toContainText("grace=3.001s");
  await page.close();
});
