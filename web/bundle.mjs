// Trunk's last step: splits the Wasm, and bundles the TypeScript with wasm-bindgen's glue, and the styles.
import { execFileSync } from "node:child_process";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { env } from "node:process";
import { build } from "esbuild";
import { writeContent } from "./content.mjs";

const site = env.TRUNK_STAGING_DIR;
const glue = Object.fromEntries(["tideline-ui", "tideline-worker"].map((name) => [name, join(site, `${name}.js`)]));

await writeFile(join(site, "opening.bin"), await opening("web/lessons/1-time/01-late-click.tide"));
const isRelease = env.TRUNK_PROFILE === "release";
if (isRelease) {
  split("ui");
  split("worker", "web/worker/parts.txt");
}

const modules = (await readdir(site)).filter((name) => name.endsWith(".wasm"));
const appFiles = [...modules, "page.js", "worker.js", "importer.js", "editor.js", "page.css", "icon.svg", "lessons.json"];

// No script imports another by a relative name, so each also works from inside an offline page.
const options = {
  entryNames: "[name]",
  outdir: site,
  alias: glue,
  bundle: true,
  define: { APP_FILES: JSON.stringify(appFiles), LANGUAGES: JSON.stringify(await writeContent(site)) },
  loader: { ".svg": "dataurl" },
  target: ["chrome123", "firefox125", "safari17.5"],
  minify: isRelease,
  logLevel: "warning",
};
await build({ ...options, format: "esm", entryPoints: ["web/src/page.ts", "web/src/worker.ts", "web/src/importer.ts", "web/src/editor.ts", "web/style/page.css"] });
await build({ ...options, format: "iife", entryPoints: ["web/src/embed.ts"] });
await Promise.all(Object.values(glue).map((file) => rm(file)));

/** Replaces a module with a smaller one, and with the parts that a manifest lists. See docs/download.md. */
function split(name, ...manifest) {
  const linked = join(env.CARGO_TARGET_DIR, `wasm32-unknown-unknown/web/tideline_${name}.wasm`);
  execFileSync(join(env.CARGO_TARGET_DIR, "debug/tideline-split"), [linked, join(site, `tideline-${name}_bg.wasm`), ...manifest]);
}

/** Runs a lesson in the worker's Wasm, and gives the replies that the page would get. */
async function opening(lesson) {
  const worker = await import(`data:text/javascript,${encodeURIComponent(await readFile(glue["tideline-worker"], "utf8"))}`);
  worker.initSync({ module: await readFile(join(site, "tideline-worker_bg.wasm")) });
  return worker.opening(await readFile(lesson, "utf8"));
}
