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

/** If git ignores everything, a checkpoint has nothing to cover, and the sandbox does as much as before. */
async function timesWith(isIgnored: boolean): Promise<Times> {
  const model = await ScriptedModel.start();
  const config = (edited: Config): void => void delete edited.agents[0].chat.contextTokens;
  return withApp({ modelUrl: model.baseUrl, config }, async (app) => {
    fill(app.workingDir, FILES);
    if (isIgnored) writeFileSync(path.join(app.workingDir, ".gitignore"), "*\n");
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
      // A write to an ignored file would ask.
      write: isIgnored ? NaN : median(await repeat(TURNS, write)),
      talk: median(await repeat(TURNS, () => turn(() => undefined))),
    };
  }).finally(() => model.stop());
}

export const checkpoints: Measure = {
  name: "checkpoints",
  title: "Checkpoints",
  run: async () => {
    const [ignored, covered] = [await timesWith(true), await timesWith(false)];
    return {
      rows: [
        { what: `The first turn with a command, in ${count(FILES)} files`, figure: ms(covered.first) },
        {
          what: "A later one, and the same with all files ignored",
          figure: `${ms(covered.command)} and ${ms(ignored.command)}`,
        },
        atMost("What checkpoints add to it", covered.command - ignored.command, TARGET_MS, ms),
        atMost("A whole later turn that writes a file", covered.write, TARGET_MS, ms),
        {
          what: "A turn with no tool, and the same with all files ignored",
          figure: `${ms(covered.talk)} and ${ms(ignored.talk)}`,
        },
      ],
    };
  },
};
