// Run through `cargo xtask test`, `browser`, `platforms` or `bench`, which build the site first.
import { defineConfig } from "@playwright/test";

export default defineConfig({
  globalSetup: "./serve.ts",
  reporter: "list",
  forbidOnly: true,
  timeout: 180_000,
  expect: { timeout: 40_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    launchOptions: { executablePath: process.env.CHROMIUM },
    screenshot: "only-on-failure",
  },
  projects: [
    { name: "browser", testDir: "browser" },
    { name: "platforms", testDir: "platforms" },
    { name: "bench", testDir: "bench", testIgnore: "wide.spec.ts", workers: 1, timeout: 400_000 },
    { name: "wide", testDir: "bench", testMatch: "wide.spec.ts", workers: 1 },
  ],
});
