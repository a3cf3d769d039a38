// Text from a dump or a link stays text wherever it is shown or saved.
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, test, tideline } from "./playground";

const MARKUP = '</script></title><img src=x onerror="alert(1)">';
const FORMULA = "=HYPERLINK(A1)";
const TEXT = `title ${JSON.stringify(MARKUP)}
send t
  1s ${JSON.stringify(MARKUP)} 1
  2s "${FORMULA}" 2
  3s "*/ \\\\u0022 '; --" 3
query q from=t
  window tumbling size=5s
  aggregate n=sum(value)
note ${JSON.stringify(`${MARKUP} [a](javascript:alert(1))`)}`;

async function expectText(page: Page): Promise<void> {
  await expect(page.locator("h1")).toHaveText(MARKUP);
  await expect(page).toHaveTitle(`${MARKUP} · Tideline`);
  await expect(page.locator(".guide")).toContainText(MARKUP);
  await expect(page.locator(".tables")).toContainText(MARKUP);
  await expect(page.locator("#page img[src], a[href^=javascript]")).toHaveCount(0);
}

test("markup and formulas stay text in the page, SVG, CSV and the offline page", async ({ playground, page, browser }, { outputDir }) => {
  await playground.write(TEXT);
  await expectText(page);

  const picture = await page.evaluate((svg) => {
    const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
    return { text: parsed.documentElement.textContent, strays: parsed.querySelectorAll("parsererror, img, script").length };
  }, String(await playground.save("Charts as SVG")));
  expect(picture).toEqual({ text: expect.stringContaining("</script") as unknown, strays: 0 });

  const csv = String(await playground.save("Results as CSV"));
  expect(csv).toContain(`,"'${FORMULA}",`);
  expect(csv).toContain(`,"${MARKUP.replaceAll('"', '""')}",`);

  const download = page.waitForEvent("download");
  await playground.button("Save").click();
  await playground.button(/^Page that runs offline/).click();
  await (await download).saveAs(`${outputDir}/markup.html`);
  const offline = await browser.newPage({ offline: true });
  await offline.goto(`file://${outputDir}/markup.html`);
  await expectText(offline);
  await offline.close();
});

test("markup in a dump stays text in the preview and in what Share shows", async ({ playground, page }) => {
  await playground.button("Import").click();
  const chooser = page.waitForEvent("filechooser");
  await playground.button("Choose files").click();
  const buffer = Buffer.from("<img src=x>\nts\tkey\t<img src=y>\n5\t<img src=z>\t1");
  await (await chooser).setFiles({ name: "<img src=w>.tsv", mimeType: "text/plain", buffer });
  for (const name of "wxyz") await expect(page.locator("#import")).toContainText(`<img src=${name}>`);
  await expect(page.locator("#page img[src]")).toHaveCount(0);
  await playground.button("Open as a scenario").click();
  await playground.expectCount("1 emitted");
  await playground.button("Share").click();
  await expect(page.locator("#share")).toContainText("Keys: <img src=z>");
  await expect(page.locator("#page img[src]")).toHaveCount(0);
});

test("markup stays text in exported code", async ({ playground }, { outputDir }) => {
  await playground.write(TEXT);
  const saved = String(await playground.save("Scenario"));
  const exported = (target: string, file: string) => {
    tideline(["export", "-", "--to", target, "-o", `${outputDir}/${target}`], saved);
    return readFileSync(`${outputDir}/${target}/${file}`, "utf8");
  };
  const java = exported("kafka-streams", "src/test/java/example/QQueryTest.java");
  expect(java).toContain(`@DisplayName(${JSON.stringify(MARKUP)})`);
  // Java would read a backslash, u and 0022 as a quote, so it is escaped for JSON and again for Java.
  expect(java).toContain(String.raw`"key":"*/ \\\\u0022 '; --"`);
  expect(exported("ksqldb", "script.sql").split("\n").filter((line) => line.includes("<img"))).toEqual([`-- ${JSON.stringify(MARKUP)}`]);
});
