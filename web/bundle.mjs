// Trunk's last step: bundles the TypeScript with the glue that wasm-bindgen wrote, and the styles.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { env } from "node:process";
import { build } from "esbuild";

const site = env.TRUNK_STAGING_DIR;
const glue = Object.fromEntries(["tideline-ui", "tideline-worker", "tideline-annex"].map((name) => [name, join(site, `${name}.js`)]));

await build({
  entryPoints: ["web/src/page.ts", "web/src/worker.ts", "web/style/page.css"],
  entryNames: "[name]",
  outdir: site,
  alias: glue,
  bundle: true,
  splitting: true,
  format: "esm",
  target: ["chrome114", "firefox125", "safari17"],
  minify: env.TRUNK_PROFILE === "release",
  logLevel: "warning",
});
await Promise.all(Object.values(glue).map((file) => rm(file)));
