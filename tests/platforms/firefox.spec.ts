// Playwright drives only its own build of Firefox, so this goes through WebDriver BiDi.
import { launch, type Frame } from "puppeteer-core";
import { CLICKS, SCRIPT, test } from "../browser/host";
import { expect, SITE } from "../browser/playground";

/** Takes the offered fix, which needs the worker, the page and the editor. */
async function rescue(frame: Frame): Promise<void> {
  const text = (selector: string) => frame.evaluate(`document.querySelector("${selector}")?.textContent ?? ""`);
  await expect.poll(() => text(".why"), { timeout: 60_000 }).toContain("Dropped.");
  await expect.poll(() => text(".cm-content")).toContain("grace=2s");
  expect(await frame.evaluate(`document.querySelector("canvas").width`)).toBeGreaterThan(300);
  await frame.click("button.fix");
  await expect.poll(() => text(".cm-content")).toContain("grace=3.001s");
}

for (const [name, policy] of [["the page", ""], ["an embed", "object-src 'none'"], ["a sandboxed embed", "sandbox allow-scripts"]]) {
  test(`${name} runs in Firefox`, async ({ listen }) => {
    const browser = await launch({ browser: "firefox", executablePath: process.env.FIREFOX, defaultViewport: { width: 1200, height: 900 } });
    try {
      const page = await browser.newPage();
      const host = await listen((_, response) => {
        response.writeHead(200, { "content-type": "text/html", "content-security-policy": policy });
        response.end(`<!doctype html>${SCRIPT}<tideline-scenario>${CLICKS}</tideline-scenario>`);
      });
      await page.goto(policy ? host : SITE);
      await rescue(await page.waitForFrame((frame) => frame.url().startsWith(SITE)));
    } finally {
      await browser.close();
    }
  });
}
