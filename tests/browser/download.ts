import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

const dist = join(import.meta.dirname, "../../dist");

/** The playground itself. The folders beside it hold the manual and the translations. */
export function siteFiles(): { name: string; content: Buffer }[] {
  return readdirSync(dist, { withFileTypes: true }).filter((entry) => entry.isFile()).map(({ name }) => ({ name, content: readFileSync(join(dist, name)) }));
}

/** Kilobytes of gzip: for the first chart, which needs all but what is fetched on demand, and for everything. */
export function downloadSizes(): { firstChart: number; everything: number } {
  const sizes = siteFiles().map(({ name, content }) => ({ name, size: gzipSync(content, { level: 9 }).length / 1000 }));
  const total = (files: typeof sizes) => Math.round(files.reduce((sum, { size }) => sum + size, 0));
  return { firstChart: total(sizes.filter(({ name }) => !/editor|annex|lessons|embed/.test(name))), everything: total(sizes) };
}
