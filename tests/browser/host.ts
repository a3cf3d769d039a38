// Someone else's site, on another origin: another loopback port.
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { test as base, expect, type FrameLocator } from "@playwright/test";
import { SITE, tideline } from "./playground";

export const CLICKS = `title "Late clicks"

send clicks
  1s  alice
  8s  bob
  2s  bob  arrives=9s

query counts from=clicks
  window tumbling size=5s grace=2s
  aggregate n=count(*)
`;

export const EXERCISE = `${CLICKS}
task "Keep bob's click."
  solution replace="grace=2s" with="grace=4s"
goal "Nothing is late"
expect counts counts late=0
`;

export const SCRIPT = `<script src="${SITE}embed.js" defer></script>`;

export const frameAddress = (text: string, options = "") => tideline(["share", "-", "--site", `${SITE}?embed${options}`], text).trim();

/** Serves until the test ends, and gives the address. */
type Listen = (listener: RequestListener) => Promise<string>;
/** Opens a page with this body. `files` are served beside it. */
type Visit = (body: string, extra?: { root?: string; policy?: string; files?: Record<string, string> }) => Promise<void>;

export const test = base.extend<{ listen: Listen; visit: Visit }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  listen: async ({}, use) => {
    const servers: ReturnType<typeof createServer>[] = [];
    await use(async (listener) => {
      const server = createServer(listener);
      servers.push(server);
      await once(server.listen(0, "127.0.0.1"), "listening");
      return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    });
    for (const server of servers) server.close().closeAllConnections();
  },
  visit: async ({ page, listen }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    await use(async (body, { root = 'lang="en"', policy, files = {} } = {}) => {
      const html = `<!doctype html><html ${root}><meta charset="utf-8"><title>Course</title>${body}`;
      const address = await listen(({ url = "" }, response) => {
        if (policy) response.setHeader("content-security-policy", policy);
        // A sandboxed page is a stranger even to its own files.
        response.writeHead(200, { "access-control-allow-origin": "*", "content-type": url === "/" ? "text/html" : "text/plain" });
        response.end(url === "/" ? html : files[url.slice(1)]);
      });
      await page.goto(address);
    });
    expect(faults).toEqual([]);
  },
});

/** The embed has run `CLICKS`, drawn it and loaded its editor. */
export async function expectLive(embed: FrameLocator): Promise<void> {
  await expect(embed.locator(".why")).toContainText("[0s, 5s)");
  await expect(embed.locator("canvas").first()).toBeVisible();
  await expect(embed.locator(".cm-content")).toContainText("arrives=9s");
}
