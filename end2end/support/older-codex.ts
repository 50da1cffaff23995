import { writeFileSync } from "node:fs";
import path from "node:path";
import type { App } from "./app";
import { CODEX_SCRIPT } from "./codex";

const RELAY = `
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const [script, unknownWords, ...args] = process.argv.slice(2);
const codex = spawn(process.execPath, [script, ...args], { stdio: ["pipe", "pipe", "inherit"] });
codex.on("close", (status) => process.exit(status ?? 1));
createInterface(codex.stdout).on("line", (line) => console.log(line));
for await (const line of createInterface(process.stdin)) {
  const unknown = JSON.parse(unknownWords).find((word) => line.includes(JSON.stringify(word)));
  const error = { code: -32600, message: "Invalid request: unknown variant \`" + unknown + "\`" };
  if (unknown) console.log(JSON.stringify({ id: JSON.parse(line).id, error }));
  else codex.stdin.write(line + "\\n");
}
codex.stdin.end();
`;

/** Node's arguments for the real Codex behind a relay, which refuses each request that has one of these JSON strings. */
export function olderCodex(app: App, unknownWords: string[]): string[] {
  const relay = path.join(app.dir, "older-codex.mjs");
  writeFileSync(relay, RELAY);
  return [relay, CODEX_SCRIPT, JSON.stringify(unknownWords)];
}
