import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, realpathSync, renameSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import path from "node:path";
import { App, type StartOptions } from "../support/app";
import type { Config } from "../support/config";
import { ScriptedModel } from "../support/model";
import { writeTree } from "./tree.mjs";

/** A folder that is removed when the run ends. */
export const scratch = realpathSync(mkdtempSync(path.join(tmpdir(), "skilldock-bench-")));
process.once("exit", () => rmSync(scratch, { recursive: true, force: true }));

const cache = path.join(process.env.XDG_CACHE_HOME || path.join(homedir(), ".cache"), "skilldock", "bench");

/** What `write` makes. It is kept until the file `recipe` changes, since writing and removing it can take minutes. */
export function keptTree(recipe: string, skills: number, write: (root: string, skills: number) => void): string {
  const digest = createHash("sha256").update(readFileSync(recipe)).digest("hex");
  const root = path.join(cache, digest.slice(0, 8), String(skills));
  if (!existsSync(root)) {
    console.error(`Writing ${skills} skills to ${root}`);
    // So that an interrupted run leaves no half tree in its place.
    write(`${root}.partial`, skills);
    renameSync(`${root}.partial`, root);
    // Writing the tree to disk would otherwise compete with the runs.
    spawnSync("sync");
  }
  return root;
}

/** The seeded tree of that many skills. */
export const skillTree = (skills: number): string =>
  keptTree(path.join(import.meta.dirname, "tree.mjs"), skills, writeTree);

export interface Setup {
  /** How many generated skills the agent offers. Without it, the tests' few samples. */
  skills?: number;
  /** A model server's base URL. Without it, one that gives every request the tests' default reply. */
  modelUrl?: string;
  /** Edits the config in place. */
  config?: (config: Config) => void;
}

export function startOptions({ skills, config: edit }: Setup): StartOptions {
  const roots = skills === undefined ? undefined : skills === 0 ? [] : [skillTree(skills)];
  return {
    config: (config) => {
      if (roots) config.agents[0].skillsRoots = roots;
      edit?.(config);
    },
  };
}

/** Lends a server that has not started, with a home and a data folder of its own. */
export async function withStoppedApp<Result>(setup: Setup, use: (app: App) => Promise<Result>): Promise<Result> {
  const model = await ScriptedModel.start();
  const app = new App(setup.modelUrl ?? model.baseUrl);
  try {
    return await use(app);
  } finally {
    await app.dispose();
    await model.stop();
  }
}

/** Lends a server that listens on loopback. */
export function withApp<Result>(setup: Setup, use: (app: App) => Promise<Result>): Promise<Result> {
  return withStoppedApp(setup, async (app) => {
    await app.start(startOptions(setup));
    return use(app);
  });
}
