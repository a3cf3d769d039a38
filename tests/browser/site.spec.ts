import { homedir } from "node:os";
import { join } from "node:path";
import { downloadSizes, LATER, siteFiles } from "./download";
import { expect, SITE, test } from "./playground";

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

test("the first chart is within its budget of 500 kB", { tag: "@release" }, () => {
  expect(downloadSizes().firstChart).toBeLessThanOrEqual(500);
});

// The target is 900 kB, and it is missed: see docs/playground.md. This only bounds its growth.
test("the whole download stays under its ceiling", { tag: "@release" }, () => {
  expect(downloadSizes().everything).toBeLessThanOrEqual(2000);
});

test("no file names the builder's folders", { tag: "@release" }, () => {
  const folders = [homedir(), join(import.meta.dirname, "../..")].map((folder) => `${folder}/`);
  const telling = siteFiles().filter(({ content }) => folders.some((folder) => content.includes(folder)));
  expect(telling.map(({ name }) => name)).toEqual([]);
});
