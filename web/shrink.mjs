// Makes a release's Wasm small: splits it, then optimises each piece. See docs/download.md.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdir } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { env, execPath } from "node:process";

async function run(program, words) {
  const [status] = await once(spawn(program, words, { stdio: "inherit" }), "exit");
  if (status !== 0) throw new Error(`${program} ${words.join(" ")} failed`);
}

// Inlining and merging make a module shorter, but its gzip longer. The lowest addresses are the far end of the stack.
const PASSES = ["-Os", "--low-memory-unused", "--skip-pass=merge-similar-functions", "--one-caller-inline-max-function-size=20"];

export async function shrink(site) {
  const split = (name, ...manifest) =>
    run(join(env.CARGO_TARGET_DIR, "debug/tideline-split"), [
      join(env.CARGO_TARGET_DIR, `wasm32-unknown-unknown/web/tideline_${name}.wasm`),
      join(site, `tideline-${name}_bg.wasm`),
      ...manifest,
    ]);
  await Promise.all([split("ui"), split("worker", "web/worker/parts.txt")]);

  const waiting = (await readdir(site)).filter((name) => name.endsWith(".wasm")).map((name) => join(site, name));
  const optimise = async () => {
    for (let file; (file = waiting.pop()); ) await run(execPath, ["web/node_modules/binaryen/bin/wasm-opt", ...PASSES, file, "-o", file]);
  };
  await Promise.all(Array.from({ length: availableParallelism() }, optimise));
}
