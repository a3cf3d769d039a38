import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Playground, test } from "./playground";

function scenario(name: string): string {
  return readFileSync(join(import.meta.dirname, `../scenarios/${name}.tide`), "utf8");
}

/** Writes one of the test scenarios, and waits until it has run. */
async function open(playground: Playground, name: string): Promise<void> {
  const text = scenario(name);
  await playground.write(text);
  await expect(playground.page.locator("h1")).toHaveText(/^title "(.*)"/.exec(text)?.[1] ?? name);
}

/** Steps forward until the clock shows `time`. Each step changes the clock or the sentence. */
async function stepTo(playground: Playground, time: string): Promise<void> {
  const shown = () => playground.clock.or(playground.why).allTextContents();
  for (let before = await shown(); !before.includes(time); before = await shown()) {
    await playground.button("Step forward").click();
    await expect.poll(shown).not.toEqual(before);
  }
}

async function rewind(playground: Playground, start: string): Promise<void> {
  await playground.page.getByLabel("Playhead").press("Home");
  await expect(playground.clock).toHaveText(start);
}

/** The partition, end, group, owner, position, committed offset, lag, repeated and skipped of a row. */
async function expectOffsets(playground: Playground, row: number, cells: string[]): Promise<void> {
  await expect((await playground.rows("Offsets")).nth(row).locator("td")).toHaveText(cells);
}

test("a crash between processing and commit repeats records", async ({ playground }) => {
  await open(playground, "crash-repeats");
  await rewind(playground, "1s");
  await stepTo(playground, "6s");
  await expectOffsets(playground, 0, ["orders-0", "4", "billing", "c1", "4", "1", "3", "0", "0"]);
  await stepTo(playground, "6.5s");
  await expect(playground.why).toContainText("c1 crashed at 6.5s. It keeps its partitions");

  await playground.page.getByLabel("Speed").selectOption("4×");
  await playground.button("Play").click();
  await expect(playground.clock).toHaveText("17s");
  await expectOffsets(playground, 0, ["orders-0", "4", "billing", "c1", "4", "4", "0", "2", "0"]);
  await expect(playground.why).toContainText(/Repeated.*offsets 1 to 2 of orders-0.*c1 crashed at 6.5s/);

  await playground.chart("Offsets").press("ArrowLeft");
  await expect(playground.why).toContainText("Processed. c1 processed offset 0 of orders-0 at 2s.");
});

test("a crash before the first commit, with reset to latest, skips records", async ({ playground, page }) => {
  await open(playground, "crash-skips");
  await expect(playground.why).toContainText(/Skipped.*offsets 2 to 3.*before the first commit.*reset=latest/);
  await rewind(playground, "1s");
  await stepTo(playground, "11s");
  await expectOffsets(playground, 0, ["orders-0", "4", "billing", "c1", "4", "", "4", "0", "2"]);

  await playground.write(scenario("crash-skips").replace("reset=latest", "reset=earliest"));
  await page.getByLabel("Playhead").press("End");
  await expectOffsets(playground, 0, ["orders-0", "5", "billing", "c1", "5", "5", "0", "2", "0"]);
});

test("a third consumer triggers a rebalance", async ({ playground }) => {
  await open(playground, "third-consumer");
  const owners = async () => (await playground.rows("Offsets")).filter({ hasText: "billing" }).locator("td:nth-child(4)");
  await rewind(playground, "0s");
  await stepTo(playground, "11s");
  await expect(await owners()).toHaveText(["c1", "c1", "c2"]);
  await stepTo(playground, "12s");
  await expect(await owners()).toHaveText(["c1", "c2", "c3"]);
  await expect(playground.why).toContainText("c3 joined at 10s, and the rebalance of billing was complete at 12s.");

  const events = await playground.rows("Groups");
  await expect(events).toHaveText([/^10s.*c3 joined$/, /^12s.*partitions assigned$/]);
  await events.first().click();
  await expect(playground.why).toContainText("It gets its share once every other member has rejoined");
});

test("one silent partition stalls Flink for ever, Jet for 60 s, and Kafka Streams on its own keys", async ({ playground, page }) => {
  await open(playground, "silent-partition");
  await expect(playground.why).toContainText(/Nothing emitted yet.*artition 1/);
  await expect(await playground.rows("Results")).toHaveCount(0);

  await page.getByLabel("Query", { exact: true }).selectOption("jet");
  await expect((await playground.rows("Results")).first()).toHaveText(/^1m2salice\[0s, 10s\)/);
  await expect((await playground.rows("Results")).nth(1)).toHaveText(/^1m2sbob/);

  await page.getByLabel("Query", { exact: true }).selectOption("streams");
  const results = await playground.rows("Results");
  await expect(results).toHaveText(Array<RegExp>(11).fill(/alice/));
  await expect(results.first()).toHaveText(/^11salice/);
  await expect(playground.why).toContainText(/bob’s window \[0s, 10s\).*partition 1/);
});
