// Embeds in sites that real generators have built.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import sirv from "sirv";
import { CLICKS, expectLive, frameAddress, SCRIPT, test } from "../browser/host";
import { expect } from "../browser/playground";

const chapter = () => `# Late clicks

${SCRIPT}

\`\`\`tideline
${CLICKS}\`\`\`

<tideline-scenario src="clicks.tide"></tideline-scenario>

<iframe title="Clicks" width="100%" height="760" src="${frameAddress(CLICKS)}"></iframe>
`;

const GENERATORS = {
  mdbook: { pages: "src", site: "book", files: { "book.toml": "[book]\ntitle = 'Course'", "src/SUMMARY.md": "- [Late](index.md)\n- [Next](next.md)" } },
  // Its theme would fetch a highlighter from elsewhere.
  mkdocs: { pages: "docs", site: "site", files: { "mkdocs.yml": "site_name: Course\ntheme: { name: mkdocs, highlightjs: false }" } },
};

for (const [program, { pages, site, files }] of Object.entries(GENERATORS)) {
  test(`each kind of embed works in ${program}`, async ({ page, listen }, { outputDir }) => {
    const content = { [`${pages}/index.md`]: chapter(), [`${pages}/next.md`]: "# Next", [`${pages}/clicks.tide`]: CLICKS };
    for (const [name, text] of Object.entries({ ...files, ...content })) {
      mkdirSync(dirname(join(outputDir, name)), { recursive: true });
      writeFileSync(join(outputDir, name), text);
    }
    execFileSync(program, ["build"], { cwd: outputDir, stdio: "pipe" });
    const address = await listen(sirv(join(outputDir, site)));
    await page.goto(address);

    const frames = page.locator("tideline-scenario iframe, iframe[title=Clicks]");
    await expect(frames).toHaveCount(3);
    await expect(page.locator("code.language-tideline")).toBeHidden();
    for (const frame of await frames.all()) {
      await frame.scrollIntoViewIfNeeded();
      await expectLive(frame.contentFrame());
    }

    // Outside an embed, these keys turn the page.
    const embed = frames.first().contentFrame();
    await embed.locator(".cm-line").first().click();
    for (const key of ["End", "ArrowLeft", "ArrowRight", "ArrowLeft", "n"]) await page.keyboard.press(key);
    await expect(embed.locator("h1")).toHaveText("Late clicksn");
    await expect(page).toHaveURL(address);
  });
}
