// What someone without the checkout gets.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import sirv from "sirv";
import { test } from "../browser/host";
import { expect, Playground } from "../browser/playground";

const checkout = join(import.meta.dirname, "../..");
let folder = "";
const run = (program: string, ...words: string[]) => execFileSync(program, words, { cwd: folder, encoding: "utf8", stdio: "pipe" });

test.beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "tideline-"));
});

test.afterEach(() => {
  rmSync(folder, { recursive: true });
});

test("the archive runs from a plain file server", async ({ page, listen }) => {
  run("tar", "-xzf", join(checkout, "tideline-site.tar.gz"));
  const playground = await new Playground(page).open(await listen(sirv(folder)));
  await playground.choose("A count that jumps");
  await expect(playground.why).toContainText("16 records made 4 results");
});

test("cargo installs a command that runs and renders a lesson", () => {
  test.setTimeout(900_000);
  const builds = join(process.env.CARGO_TARGET_DIR ?? folder, "installed");
  run("cargo", "install", "--git", pathToFileURL(checkout).href, "tideline-cli", "--locked", "--debug", "--root", ".", "--target-dir", builds);
  copyFileSync(join(checkout, "web/lessons/1-time/01-late-click.tide"), join(folder, "lesson.tide"));
  const tideline = join(folder, "bin/tideline");
  expect(run(tideline, "run", "lesson.tide")).toContain("[0s, 5s)");
  expect(run(tideline, "check", "lesson.tide")).toBe("1 passed, 0 failed\n");
  run(tideline, "render", "lesson.tide", "-o", "lesson.svg");
  expect(readFileSync(join(folder, "lesson.svg"), "utf8")).toContain("stream time 13s");
});
