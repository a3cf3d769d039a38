// Serves dist/ as a plain file server would, under a sub-path and on any free loopback port.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import sirv from "sirv";

const FOLDERS = { "/course/tideline": "../dist", "/duckdb": "node_modules/@duckdb/duckdb-wasm/dist" };

export default async function serve(): Promise<() => void> {
  const server = createServer((request, response) => {
    const url = request.url ?? "";
    const [prefix, folder] = Object.entries(FOLDERS).find(([prefix]) => url.startsWith(`${prefix}/`)) ?? [];
    if (prefix && folder) {
      request.url = url.slice(prefix.length);
      // As GitHub Pages does. A sandboxed frame needs it.
      response.setHeader("access-control-allow-origin", "*");
      sirv(join(import.meta.dirname, folder), { dev: true })(request, response);
    } else {
      // The root is an empty page for the benchmark's peers.
      response.writeHead(url === "/" ? 200 : 404, { "content-type": "text/html" }).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  process.env.SITE = `http://127.0.0.1:${(server.address() as AddressInfo).port}/course/tideline/`;
  return () => server.close();
}
