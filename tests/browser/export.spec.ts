import { readFileSync } from "node:fs";
import { expect, test } from "./playground";

const SLIDING = `title "Late/clicks"
send clicks
1s alice 5
query totals from=clicks
window sliding size=5s
aggregate n=count(*)`;

test("a scenario downloads as a project", async ({ playground }) => {
  await playground.write(SLIDING);
  const download = playground.page.waitForEvent("download");
  await playground.button("Export").click();
  await playground.button(/^Kafka Streams.*\.zip/).click();
  expect((await download).suggestedFilename()).toBe("late-clicks-kafka-streams.zip");
  // The archive is not compressed.
  const archive = readFileSync(await (await download).path(), "utf8");
  expect(archive).toMatch(/^PK/);
  expect(archive).toContain("src/test/java/example/TotalsQueryTest.java");
  expect(archive).toContain("SlidingWindows.ofTimeDifferenceAndGrace(Duration.ofSeconds(5), Duration.ZERO)");
});

test("what the target lacks is refused by name", async ({ playground }) => {
  await playground.write(SLIDING);
  await playground.button("Export").click();
  await playground.button(/^ksqlDB/).click();
  await expect(playground.page.locator(".notice")).toContainText("window sliding size=5s cannot be exported to ksqlDB");
});

test("the engine switch names the release and links to how it was checked", async ({ playground }) => {
  await playground.write(SLIDING);
  const release = playground.page.getByRole("group", { name: "Engine" }).getByRole("link");
  await expect(release).toHaveText(/^\d+\.\d+\.\d+$/);
  await expect(release).toHaveAttribute("href", /help\/fidelity\.html$/);
});
