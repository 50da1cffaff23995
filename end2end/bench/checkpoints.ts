// What the checkpoints for Undo add to a turn, in a large repository.

import { execSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Config } from "../support/config";
import { ScriptedModel } from "../support/model";
import { createSession, Listener } from "./client";
import { atMost, count, ms, type Measure } from "./report";
import { median, repeat } from "./samples";
import { withApp } from "./setup";

const FILES = 20_000;
const TURNS = 21;
const TARGET_MS = 200;

interface Times {
  first: number;
  command: number;
  write: number;
  talk: number;
}

function fill(folder: string, files: number): void {
  for (let number = 0; number < files; number++) {
    const file = path.join(folder, `part-${number % 40}`, `module-${number % 1000}`, `file-${number}.txt`);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, `Line of file ${number}.\n`.repeat(100));
  }
  const author = "-c user.name=Bench -c user.email=bench@example.com -c gc.auto=0";
  execSync(`git init -q && git add -A && git ${author} commit -qm First && sync`, { cwd: folder });
}

async function timesWith(files: number): Promise<Times> {
  const model = await ScriptedModel.start();
  const config = (edited: Config): void => void delete edited.agents[0].chat.contextTokens;
  return withApp({ modelUrl: model.baseUrl, config }, async (app) => {
    fill(app.workingDir, files);
    const sessionId = await createSession(app);
    await app.api("PATCH", `/api/sessions/${sessionId}/attributes`, { approvalMode: "sandboxed" });
    const client = await Listener.join(app, sessionId);
    const turn = async (script: () => unknown): Promise<number> => {
      script();
      const started = performance.now();
      await client.ask("Go");
      return performance.now() - started;
    };
    const command = (): Promise<number> => turn(() => model.toolCall("shell", { command: "date +%N >> log.txt" }));
    const write = (number: number): Promise<number> =>
      turn(() => model.toolCall("write", { path: `new-${number}.txt`, content: "New.\n" }));
    return {
      first: await command(),
      command: median(await repeat(TURNS, command)),
      write: median(await repeat(TURNS, write)),
      talk: median(await repeat(TURNS, () => turn(() => undefined))),
    };
  }).finally(() => model.stop());
}

export const checkpoints: Measure = {
  name: "checkpoints",
  title: "Checkpoints",
  run: async () => {
    const [small, large] = [await timesWith(1), await timesWith(FILES)];
    return {
      rows: [
        { what: `The first turn with a command, in ${count(FILES)} files`, figure: ms(large.first) },
        atMost("A later turn with a command", large.command, TARGET_MS, ms),
        atMost("A later turn that writes a file", large.write, TARGET_MS, ms),
        { what: "A turn with no tool, and the same with one file", figure: `${ms(large.talk)} and ${ms(small.talk)}` },
      ],
    };
  },
};
