// Which functions run from the server's start until it has served a first page.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { chromium, expect } from "@playwright/test";
import type { StartOptions } from "../../support/app";
import { binaryPath } from "../../support/binary";
import { ChatPage } from "../../support/chat";
import { launchOptions } from "../../support/chromium";
import { WAIT_MS } from "../../support/timeouts";
import { scratch, withStoppedApp } from "../setup";
import { idleMemory } from "../usage";

const quoted = (text: string): string => `'${text.replaceAll("'", String.raw`'\''`)}'`;

/** Makes every server of this process run under callgrind, with its trace in `scratch`. */
function traceServers(): void {
  const wrapper = path.join(scratch, "traced");
  const options = `--tool=callgrind --quiet --demangle=no --callgrind-out-file=${quoted(`${scratch}/trace.%p`)}`;
  writeFileSync(wrapper, `#!/bin/sh\nexec valgrind ${options} ${quoted(binaryPath())} "$@"\n`, { mode: 0o755 });
  process.env.SKILLDOCK_BIN = wrapper;
}

function visit(options: StartOptions): Promise<void> {
  return withStoppedApp({}, async (app) => {
    await app.start(options);
    const browser = await chromium.launch(launchOptions);
    try {
      const page = await browser.newPage();
      await page.goto(app.link);
      await expect(() => new ChatPage(page, app).ready()).toPass({ timeout: WAIT_MS });
      await page.waitForLoadState("networkidle");
    } finally {
      await browser.close();
    }
    await app.api("GET", "/api/skills");
    await idleMemory(app.pid);
    // A signal that the server leaves unhandled: callgrind writes its trace, and no code for stopping is in it.
    process.kill(app.pid, "SIGUSR2");
    await expect.poll(() => app.isRunning, { timeout: WAIT_MS }).toBe(false);
  });
}

/** The addresses of the functions that run with a config and skills, or with neither. */
export async function startupAddresses(): Promise<Set<number>> {
  // One function may have several symbols, of which the trace gives any.
  const table = execFileSync("nm", ["--defined-only", binaryPath()], { encoding: "utf8", maxBuffer: Infinity });
  traceServers();
  await visit({});
  await visit({ config: null });
  const traces = readdirSync(scratch).filter((name) => name.startsWith("trace."));
  const text = traces.map((name) => readFileSync(path.join(scratch, name), "utf8")).join("\n");
  // An apostrophe starts the depth of a recursion.
  const symbols = new Set([...text.matchAll(/^c?fn=\(\d+\) ([^'\n]+)/gm)].map(([, symbol]) => symbol));
  const rows = table.split("\n").map((line) => line.split(" "));
  return new Set(rows.filter(([, , symbol]) => symbols.has(symbol)).map(([address]) => parseInt(address!, 16)));
}
