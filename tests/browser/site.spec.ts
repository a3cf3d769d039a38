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

test("the download is within its budget", { tag: "@release" }, () => {
  const { firstChart, everything } = downloadSizes();
  expect(firstChart).toBeLessThanOrEqual(500);
  expect(everything).toBeLessThanOrEqual(900);
});

test("no file names the builder's folders", { tag: "@release" }, () => {
  const folders = [homedir(), join(import.meta.dirname, "../..")].map((folder) => `${folder}/`);
  const telling = siteFiles().filter(({ content }) => folders.some((folder) => content.includes(folder)));
  expect(telling.map(({ name }) => name)).toEqual([]);
});
