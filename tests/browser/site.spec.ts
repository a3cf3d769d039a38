import { homedir } from "node:os";
import { basename, join } from "node:path";
import { downloadSizes, LATER, siteFiles } from "./download";
import { expect, LESSONS, Playground, SITE, test, tideline } from "./playground";

test("the first chart waits for neither the engine nor the editor", async ({ page }) => {
  await page.route(LATER, () => undefined);
  await page.goto(SITE);
  await expect(page.getByRole("application", { name: "Windows" })).toBeVisible();
  await expect(page.locator(".script")).toContainText("send clicks");
});

test("regular expressions and time zones are fetched when a query needs them", async ({ playground }) => {
  await playground.write(`send a
1s abba
query q from=a
aggregate part=max(regexp_extract('b+', key)), hour=max(format_timestamp(from_unixtime(0), 'HH:mm', 'Asia/Kolkata'))`);
  await expect(await playground.rows("Results")).toHaveText([/bb.*05:30/]);
});

test("so are decimals, letters beyond ASCII and long numbers, which agree with the command's", async ({ playground }) => {
  const text = `send a
1s straße 1.2345678901234567e-200
query q from=a
aggregate upper=max(ucase(key)), tiny=max(value), third=max(cast('1.5' as decimal(30, 20)) / 7)`;
  await playground.write(text);
  await expect(await playground.rows("Results")).toHaveText([/STRASSE/]);
  expect(String(await playground.save("All topics as JSON")).trim()).toBe(tideline(["run", "-", "--format", "json"], text).trim());
});

/** The parts of the worker that a link to each lesson waits for, if any. */
const PARTS: Record<string, string[]> = {
  "12-trade-off": ["expressions"],
  "15-a-day-of-grace": ["expressions", "java"],
  "17-emit-changes": ["expressions", "ksqldb"],
  "18-emit-final": ["expressions", "ksqldb"],
  "20-daily-windows": ["expressions", "ksqldb"],
  "21-epoch": ["dates", "expressions", "ksqldb"],
  "22-pull-queries": ["dates", "expressions", "ksqldb"],
  "23-user-functions": ["expressions", "ksqldb", "patterns"],
  "27-commits": ["groups"],
  "28-lost-message": ["groups"],
  "29-rebalance": ["groups"],
  "31-million": ["expressions"],
};

test("a link fetches only the parts of the worker that its scenario uses", { tag: "@release" }, async ({ context }) => {
  for (const { file } of LESSONS) {
    const [page, parts] = [await context.newPage(), new Array<string>()];
    page.on("request", (request) => parts.push(...(/part-(\w+)/.exec(request.url())?.slice(1) ?? [])));
    await page.goto(SITE + new URL(tideline(["share", file])).hash);
    await expect(page.getByRole("application").first()).toBeVisible();
    expect.soft(parts.sort(), file).toEqual(PARTS[basename(file, ".tide")] ?? []);
    await page.close();
  }
});

test("a part that cannot be fetched stops the run, and the next edit fetches it", { tag: "@release" }, async ({ page, context }) => {
  const playground = await new Playground(page).open();
  await context.route(/part-/, (route) => route.fulfill({ status: 404 }));
  await playground.write("send a\n1s abba\nquery q from=a\naggregate most=max(ucase(key))");
  await expect(page.getByText("The engine stopped.")).toBeVisible();
  await context.unrouteAll();
  await page.keyboard.press("Enter");
  await expect(await playground.rows("Results")).toHaveText([/ABBA/]);
});

// The targets are 500 kB for any first chart and 900 kB in all. Two are missed, as docs/download.md explains.
const CEILINGS = { firstChart: 280, firstChartOfLink: 745, everything: 1750 };

for (const [name, ceiling] of Object.entries(CEILINGS)) {
  test(`the download stays under its ceiling: ${name}`, { tag: "@release" }, () => {
    expect(downloadSizes()[name as keyof typeof CEILINGS]).toBeLessThanOrEqual(ceiling);
  });
}

test("no file names the builder's folders", { tag: "@release" }, () => {
  const folders = [homedir(), join(import.meta.dirname, "../..")].map((folder) => `${folder}/`);
  const telling = siteFiles().filter(({ content }) => folders.some((folder) => content.includes(folder)));
  expect(telling.map(({ name }) => name)).toEqual([]);
});
