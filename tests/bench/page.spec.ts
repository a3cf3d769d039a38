import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { downloadSizes } from "../browser/download";
import { expect, LESSONS, SITE, test } from "../browser/playground";
import { median, percentile, repeat, report, RUNS, timeColdLoad, timeDuckDb, withDuckDb, type WorkerModule } from "./measure";
import { input, query, WORKLOADS } from "./workload";

const spread = (samples: number[]) => ({ median: median(samples), "95th percentile": percentile(samples, 0.95), worst: Math.max(...samples) });

/** Milliseconds from a key going down to the last paint of a chart. The old run may be painted again before it. */
async function timeKey(page: Page, key: string, quiet = 100): Promise<number> {
  const watch = await page.evaluateHandle(
    (quiet) => ({
      time: new Promise<number>((resolve, reject) => {
        let timer = window.setTimeout(reject, 10_000, new Error("the key changed no chart"));
        const { prototype } = CanvasRenderingContext2D;
        // Each paint of a chart begins with this call, and all of them end within its task.
        const watchPaints = ({ timeStamp }: Event) => {
          prototype.setTransform = new Proxy(Reflect.get(prototype, "setTransform"), {
            apply(original, context, values) {
              queueMicrotask(() => {
                const time = performance.now() - timeStamp;
                clearTimeout(timer);
                timer = window.setTimeout(() => {
                  prototype.setTransform = original;
                  resolve(time);
                }, quiet);
              });
              Reflect.apply(original, context, values);
            },
          });
        };
        addEventListener("keydown", watchPaints, { once: true, capture: true });
      }),
    }),
    quiet,
  );
  await page.keyboard.press(key);
  return watch.evaluate(({ time }) => time);
}

/** Each key changes the run: a digit is typed before the text's last letter, and deleted again. */
async function timeTyping(page: Page, runs: number, quiet?: number): Promise<number[]> {
  for (const key of ["ControlOrMeta+End", "ArrowLeft"]) await page.keyboard.press(key);
  return repeat(runs, (run) => timeKey(page, run % 2 ? "Backspace" : "1", quiet));
}

async function workerKilobytes(page: Page): Promise<number> {
  const size = page.workers()[0]?.evaluate(async () => {
    const { memory } = await ((await import(location.href)) as WorkerModule).init();
    return memory.buffer.byteLength / 1000;
  });
  return (await size) ?? NaN;
}

test("cold load", async ({ playground, browser }) => {
  const link = await playground.share();
  const [first, linked] = [await repeat(RUNS, () => timeColdLoad(browser, SITE)), await repeat(RUNS, () => timeColdLoad(browser, link))];
  const peer = await repeat(RUNS, async () => {
    const page = await withDuckDb(browser);
    const time = page.evaluate(async () => {
      const start = performance.now();
      await duckdb.connect();
      return performance.now() - start;
    });
    return time.finally(() => page.close());
  });
  report("cold load", { "first chart": median(first), "a link's": median(linked), "duckdb-wasm's first query": median(peer) }, "ms");
  report("download", downloadSizes(), "kB of gzip");
});

test("keystrokes in each lesson that writes out its records", async ({ playground, page }) => {
  const times: number[] = [];
  for (const { file, title } of LESSONS) {
    const text = readFileSync(file, "utf8");
    const [, topic, record] = /^send (\S+).*\n +\S+ +([^#\n]*)/m.exec(text) ?? [];
    if (!topic || !record) continue;
    // One more record like its first, whose arrival is what the typing changes.
    await playground.write(`${text}\nsend ${topic}\n0s ${record.replace(/arrives=\S+/, "")} arrives=0.5s`);
    await expect(page.locator("h1")).toHaveText(title);
    if (await page.locator(".stale, .cm-lintRange-error").count()) continue;
    times.push(...(await timeTyping(page, 10)));
  }
  report(`keystroke to chart (${times.length})`, spread(times), "ms");
});

test("memory over 500 edits", async ({ playground, page }) => {
  await playground.write(input(1000) + query(WORKLOADS.tumbling));
  await playground.expectCount("1000 read");
  await timeTyping(page, 10);
  const before = await workerKilobytes(page);
  await timeTyping(page, 500);
  report("the worker's memory", { before, "after 500 edits": await workerKilobytes(page) }, "kB");
});

test("a million records", async ({ playground, page, browser }) => {
  // The browser tells only of tasks that take over 50 ms.
  const longTasks = await page.evaluateHandle(() => {
    const durations: number[] = [];
    new PerformanceObserver((tasks) => durations.push(...tasks.getEntries().map(({ duration }) => duration))).observe({ type: "longtask" });
    return durations;
  });
  for (const records of [1000, 1_000_000]) {
    await playground.write(input(records) + query(WORKLOADS.tumbling));
    await playground.expectCount(`${records} read`);
    report(`${records} records: edit`, spread(await timeTyping(page, RUNS, 1000)), "ms");
    await playground.chart("Windows").focus();
    report("  select", spread(await repeat(20, (run) => timeKey(page, run % 2 ? "Escape" : "ArrowDown"))), "ms");
    report("  zoom", spread(await repeat(20, (run) => timeKey(page, run % 2 ? "0" : "-"))), "ms");
    await page.getByLabel("Playhead").focus();
    report("  scrub", spread(await repeat(50, () => timeKey(page, "ArrowLeft"))), "ms");
    await page.keyboard.press("End");
    const tasks = await longTasks.evaluate((durations) => durations.splice(0));
    report("  main-thread tasks", { "over 50 ms": tasks.length, "the longest": Math.max(0, ...tasks) }, "");
  }
  const { making, query: running } = await timeDuckDb(browser, WORKLOADS.tumbling, 1_000_000);
  report("duckdb-wasm", { "makes and sums a million": making + running }, "ms");
});
