import { defineConfig } from "@playwright/test";
import { launchOptions } from "./support/chromium";
import { WAIT_MS } from "./support/timeouts";

export default defineConfig({
  testDir: "tests",
  // A run empties this folder first, so runs at the same time need one each.
  outputDir: process.env.SKILLDOCK_TEST_OUTPUT || "test-results",
  globalSetup: "./support/binary.ts",
  fullyParallel: true,
  // One more than the cores, since a test often waits for its page.
  workers: 3,
  retries: 0,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 10 * WAIT_MS,
  expect: { timeout: WAIT_MS },
  use: {
    browserName: "chromium",
    // See support/contexts.ts.
    launchOptions: { ...launchOptions, args: [...(launchOptions.args ?? []), "--process-per-site"] },
    // Without a GPU, each frame of a spinner is dear.
    reducedMotion: "reduce",
    actionTimeout: WAIT_MS,
    navigationTimeout: 2 * WAIT_MS,
    screenshot: "only-on-failure",
    trace: "off",
  },
});
