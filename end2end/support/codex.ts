import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "@playwright/test";
import type { App } from "./app";
import { test as base } from "./fixtures";
import { ResponsesModel } from "./responses-model";

const installed = (file: string): string => fileURLToPath(new URL(`../node_modules/${file}`, import.meta.url));

/** Scripts of the pinned programs, to be run with `process.execPath`. */
export const CODEX_SCRIPT = installed("@openai/codex/bin/codex.js");
export const CODEX_ACP_SCRIPT = installed(".bin/codex-acp");

/** Each of these reaches for the network, or leaves a process behind. */
const FEATURES_OFF = [
  "api_key_model_discovery",
  "apps",
  "browser_use",
  "computer_use",
  "daemon_auto_start",
  "daemon_updates",
  "image_generation",
  "plugins",
  "remote_plugin",
  "skill_mcp_dependency_install",
  "tool_suggest",
  "unbounded_connection_retries",
];

/** Makes a CODEX_HOME whose Codex talks to `modelUrl` and nothing else. `settings` add to its config, by dotted key. */
export function writeCodexHome(app: App, modelUrl: string, settings: Record<string, unknown> = {}): string {
  const config = {
    model: "scripted-model",
    model_provider: "scripted",
    "model_providers.scripted.name": "Scripted",
    "model_providers.scripted.base_url": modelUrl,
    "model_providers.scripted.wire_api": "responses",
    "model_providers.scripted.request_max_retries": 0,
    "model_providers.scripted.stream_max_retries": 0,
    cli_auth_credentials_store: "file",
    mcp_oauth_credentials_store: "file",
    check_for_update_on_startup: false,
    web_search: "disabled",
    "analytics.enabled": false,
    "feedback.enabled": false,
    "skills.bundled.enabled": false,
    "features.omit_skill_descriptions": false,
    ...Object.fromEntries(["exporter", "metrics_exporter", "trace_exporter"].map((key) => [`otel.${key}`, "none"])),
    ...Object.fromEntries(FEATURES_OFF.map((feature) => [`features.${feature}`, false])),
    ...settings,
  };
  const home = path.join(app.homeDir, ".codex");
  mkdirSync(home, { recursive: true });
  // Strings, numbers and booleans are written alike in JSON and TOML.
  const lines = Object.entries(config).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  writeFileSync(path.join(home, "config.toml"), lines.join(""));
  return home;
}

export interface RunningProcess {
  pid: number;
  parent: number;
  command: string;
}

/** The processes that have not ended. */
function runningProcesses(): RunningProcess[] {
  const table = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" });
  return [...table.matchAll(/^ *(\d+) +(\d+) +[^Z ]\S* +(.*)$/gm)].map(([, pid, parent, command]) => ({
    pid: Number(pid),
    parent: Number(parent),
    command: command!,
  }));
}

/** Every process beneath the test's own server, parents first. */
export function descendantsOf(app: App): RunningProcess[] {
  const all = runningProcesses();
  const family = all.filter(({ parent, command }) => parent === process.pid && command.includes(app.dataDir));
  for (const { pid } of family) family.push(...all.filter(({ parent }) => parent === pid));
  return family.slice(1);
}

/** Kills the server, and waits for the programs that it started to end by themselves and let go of their files. */
export async function killWithChildren(app: App): Promise<void> {
  const children = descendantsOf(app).map(({ pid }) => pid);
  expect(children).not.toEqual([]);
  await app.kill();
  await expect.poll(() => runningProcesses().filter(({ pid }) => children.includes(pid))).toEqual([]);
}

/** The usual fixtures, and a scripted model for Codex. */
export const test = base.extend<{ responses: ResponsesModel }>({
  responses: async ({}, use) => {
    const model = await ResponsesModel.start();
    await use(model);
    await model.stop();
  },
});
