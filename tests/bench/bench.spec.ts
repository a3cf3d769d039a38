// Prints figures, and fails only on a wrong result. Compare figures within one run.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Page } from "@playwright/test";
import { buildSync } from "esbuild";
import { downloadSizes } from "../browser/download";
import { EXAMPLES, expect, SITE, test } from "../browser/playground";
import type * as DuckDb from "./duckdb";
import { percentile, RECORDS, scenario, table, type Workload, WORKLOADS } from "./workload";

declare const duckdb: typeof DuckDb;

interface WorkerModule {
  init(source: { module_or_path: string }): Promise<unknown>;
  Stages: new (text: string) => { run(): void; csv(): string; free(): void };
}

const RUNS = 5;
const median = (samples: number[]) => percentile(samples, 0.5);

function report(what: string, figures: Record<string, number>, unit: string): void {
  const columns = Object.entries(figures).map(([name, figure]) => `${name} ${figure.toFixed(1)}`);
  console.log(`${what.padEnd(28)} ${columns.join(", ")} ${unit}`);
}

async function repeat(runs: number, sample: (run: number) => Promise<number>): Promise<number[]> {
  const samples: number[] = [];
  while (samples.length < runs) samples.push(await sample(samples.length));
  return samples;
}

async function withDuckDb(browser: Browser): Promise<Page> {
  const entryPoints = [join(import.meta.dirname, "duckdb.ts")];
  const { outputFiles } = buildSync({ entryPoints, bundle: true, minify: true, globalName: "duckdb", write: false });
  const page = await browser.newPage();
  await page.goto(new URL("/", SITE).href);
  await page.addScriptTag({ content: outputFiles[0]?.text });
  return page;
}

/** From records in memory to results in memory, in the Wasm and the script that the page's worker runs. */
async function timeTideline(browser: Browser, workload: Workload): Promise<number> {
  const page = await browser.newPage();
  await page.goto(new URL("/", SITE).href);
  const { times, checksum } = await page.evaluate(
    async ([site, text, runs]) => {
      const worker = (await import(`${site}worker.js`)) as WorkerModule;
      await worker.init({ module_or_path: `${site}tideline-worker_bg.wasm` });
      let csv = "";
      const times = Array.from({ length: runs }, (_, run) => {
        const stages = new worker.Stages(text);
        const start = performance.now();
        stages.run();
        const time = performance.now() - start;
        if (run === runs - 1) csv = stages.csv();
        stages.free();
        return time;
      });
      const [columns = [], ...rows] = csv.trim().split(/\r?\n/).map((line) => line.split(","));
      return { times, checksum: [rows.length, rows.reduce((sum, row) => sum + Number(row[columns.indexOf('"total"')]), 0)] };
    },
    [SITE, scenario(workload, RECORDS), RUNS] as const,
  );
  await page.close();
  expect(checksum).toEqual(workload.checksum);
  return median(times);
}

/** Results go to a table, so nothing is copied out to JavaScript. */
async function timeDuckDb(browser: Browser, workload: Workload, records: number) {
  const page = await withDuckDb(browser);
  const database = await page.evaluateHandle(() => duckdb.connect());
  const time = (sql: string) => database.evaluate((database, sql) => database.time(sql), sql);
  const making = await time(table(records));
  const query = median(await repeat(RUNS, () => time(`CREATE OR REPLACE TABLE results AS ${workload.sql}`)));
  const checksum = await database.evaluate((database) => database.checksum());
  await page.close();
  return { making, query, checksum };
}

/** Milliseconds from a key going down to the last chart being painted. */
async function timeKey(page: Page, key: string): Promise<number> {
  const watch = await page.evaluateHandle(() => ({
    time: new Promise<number>((resolve) => {
      addEventListener("keydown", ({ timeStamp }) => {
        // Each paint of a chart begins with this call, and all of them end within its task.
        CanvasRenderingContext2D.prototype.setTransform = new Proxy(Reflect.get(CanvasRenderingContext2D.prototype, "setTransform"), {
          apply(original, context, values) {
            CanvasRenderingContext2D.prototype.setTransform = original;
            queueMicrotask(() => { resolve(performance.now() - timeStamp); });
            Reflect.apply(original, context, values);
          },
        });
      }, { once: true, capture: true });
    }),
  }));
  await page.keyboard.press(key);
  return watch.evaluate(({ time }) => time);
}

test("throughput", async ({ browser }) => {
  const figures: Record<string, Record<string, number>> = {};
  for (const [name, workload] of Object.entries(WORKLOADS)) {
    const ours = await timeTideline(browser, workload);
    const theirs = await timeDuckDb(browser, workload, RECORDS);
    expect(theirs.checksum).toEqual(workload.checksum);
    figures[name] = { tideline: Math.round((RECORDS / ours) * 1000), "duckdb-wasm": Math.round((RECORDS / theirs.query) * 1000) };
    const millions = { tideline: RECORDS / ours / 1000, "duckdb-wasm": RECORDS / theirs.query / 1000 };
    report(name, millions, `million records a second (${(theirs.query / ours).toFixed(1)}×)`);
  }
  if (process.env.FIGURES) writeFileSync(process.env.FIGURES, JSON.stringify(figures));
});

test("cold load", async ({ browser }) => {
  const tideline = await repeat(RUNS, async () => {
    const page = await browser.newPage();
    await page.addInitScript(() => {
      new MutationObserver(() => document.querySelector("canvas") && performance.mark("chart")).observe(document, { childList: true, subtree: true });
    });
    await page.goto(SITE);
    const mark = await page.waitForFunction(() => performance.getEntriesByName("chart")[0]?.startTime);
    return Number(await mark.jsonValue().finally(() => page.close()));
  });
  const peer = await repeat(RUNS, async () => {
    const page = await withDuckDb(browser);
    const time = page.evaluate(async () => {
      const start = performance.now();
      await duckdb.connect();
      return performance.now() - start;
    });
    return time.finally(() => page.close());
  });
  report("cold load", { "tideline's first chart": median(tideline), "duckdb-wasm's first query": median(peer) }, "ms");
  report("download", downloadSizes(), "kB of gzip");
});

test("edit to chart", async ({ playground, page, browser }) => {
  // Each key changes the run: a digit is typed after the last digit of the text, and deleted again.
  const timeKeys = async (runs: number) => {
    for (const key of ["ControlOrMeta+End", "ArrowLeft"]) await page.keyboard.press(key);
    return repeat(runs, (run) => timeKey(page, run % 2 ? "Backspace" : "1"));
  };
  await playground.write(`${readFileSync(EXAMPLES[0]?.file ?? "", "utf8").split("\nexpect")[0] ?? ""}\nsend clicks\n1s carol arrives=1s`);
  const keys = await timeKeys(200);
  report("keystroke to chart", { median: median(keys), "95th percentile": percentile(keys, 0.95) }, "ms");

  const workload = WORKLOADS.tumbling as Workload;
  await playground.write(scenario(workload, 1_000_000));
  await playground.expectCount("1000000 read");
  const tideline = median(await timeKeys(RUNS));
  await page.getByLabel("Playhead").focus();
  const scrubs = await repeat(50, () => timeKey(page, "ArrowLeft"));
  const { making, query } = await timeDuckDb(browser, workload, 1_000_000);
  report("a million records to chart", { tideline, "duckdb-wasm": making + query }, "ms");
  report("scrubbing a million", { median: median(scrubs), "95th percentile": percentile(scrubs, 0.95) }, "ms");
});
