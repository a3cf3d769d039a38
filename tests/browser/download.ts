import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

const dist = join(import.meta.dirname, "../../dist");

/** What the first chart must not wait for: the engine and its parts, the editor, and the gallery. */
export const LATER = /worker|part-|importer|editor|embed|lessons/;

/** The playground's own files, without the manual and the translations. */
export function siteFiles(): { name: string; content: Buffer }[] {
  const files = readdirSync(dist, { withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ name }) => ({ name, content: readFileSync(join(dist, name)) }));
}

/** Kilobytes of gzip. A link's first chart needs the worker without its parts, and the first lesson's does not. */
export function downloadSizes(): { firstChart: number; firstChartOfLink: number; everything: number } {
  const sizes = siteFiles().map(({ name, content }) => ({ name, size: gzipSync(content, { level: 9 }).length / 1000 }));
  const total = (counts: (name: string) => boolean) => Math.round(sizes.reduce((sum, { name, size }) => sum + (counts(name) ? size : 0), 0));
  return {
    firstChart: total((name) => !LATER.test(name)),
    firstChartOfLink: total((name) => !LATER.test(name) || name.includes("worker")),
    everything: total(() => true),
  };
}
