import { existsSync } from "node:fs";
import path from "node:path";
import type { LaunchOptions } from "@playwright/test";

// The headless shell opens a page far faster than the whole browser. Keep in step with scripts/lib/test-tools.sh.
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser"];

function chromiumOnPath(): string | undefined {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter(Boolean);
  return NAMES.flatMap((name) => folders.map((folder) => path.resolve(folder, name))).find(existsSync);
}

export const launchOptions: LaunchOptions = {
  // Left undefined, Playwright uses its own browser.
  executablePath: process.env.SKILLDOCK_CHROMIUM || chromiumOnPath(),
  args: [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
  ],
};
