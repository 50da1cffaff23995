// `skilldock list --json` beside ripgrep, which reads the same files and parses nothing.

import { spawnSync } from "node:child_process";
import { closeSync, mkdirSync, mkdtempSync, openSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { binaryPath } from "../support/binary";
import { count, mb, ms, type Measure } from "./report";
import { median } from "./samples";
import { scratch, skillTree } from "./setup";

const RUNS = 11;
const REAL_SKILLS = 9_000;
/** A folder of real skills, whose copies are listed too. */
const realSkills = process.env.SKILLDOCK_BENCH_SKILLS;
const outputFile = path.join(scratch, "listing");

interface Sample {
  ms: number;
  peakBytes: number;
}

/** Runs a command with its standard output going to `outputFile`. */
function sample(command: string[], home: string): Sample {
  const isMac = process.platform === "darwin";
  const output = openSync(outputFile, "w");
  const started = performance.now();
  const run = spawnSync("/usr/bin/time", [...(isMac ? ["-l"] : ["-f", "%M maximum resident"]), ...command], {
    cwd: home,
    env: { HOME: home, PATH: process.env.PATH },
    stdio: ["ignore", output, "pipe"],
    encoding: "utf8",
  });
  const elapsed = performance.now() - started;
  closeSync(output);
  const peak = /(\d+) +maximum resident/.exec(run.stderr);
  if (run.status !== 0 || !peak) throw new Error(`${command.join(" ")} failed: ${run.error ?? run.stderr}`);
  return { ms: elapsed, peakBytes: Number(peak[1]) * (isMac ? 1 : 1024) };
}

/** The median time and the highest peak. */
function sumUp(samples: Sample[]): Sample {
  return { ms: median(samples.map((one) => one.ms)), peakBytes: Math.max(...samples.map((one) => one.peakBytes)) };
}

/** Copies the skill files of a folder, each under a new name, until there are `REAL_SKILLS`. */
function copiesOf(folder: string): string {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith("/SKILL.md"));
  const tree = mkdtempSync(path.join(scratch, "copies-"));
  for (let number = 0; number < REAL_SKILLS; number++) {
    const file = files[number % files.length]!;
    const copy = path.join(tree, `${Math.floor(number / files.length)}`, `${path.dirname(file)}-${number}`);
    const text = readFileSync(path.join(folder, file), "utf8").replace(/^name:.*/m, `name: ${path.basename(copy)}`);
    mkdirSync(copy, { recursive: true });
    writeFileSync(path.join(copy, "SKILL.md"), text);
  }
  return tree;
}

function compare(label: string, skills: number, tree: string): string[] {
  const home = mkdtempSync(path.join(scratch, "home-"));
  const list = [binaryPath(), "list", "--json", "--skill-dir", tree];
  const ripgrep = ["rg", "-uu", "-m1", "^description:", tree];

  // These first runs warm the cache, and show that both commands find every skill.
  sample(list, home);
  const listed = (JSON.parse(readFileSync(outputFile, "utf8")) as unknown[]).length;
  sample(ripgrep, home);
  const matched = readFileSync(outputFile, "utf8").trimEnd().split("\n").length;
  if (listed !== skills || matched !== skills) {
    throw new Error(`Of ${skills} skills, Skilldock listed ${listed} and ripgrep matched ${matched}.`);
  }

  // In turns, so that other load on the machine falls on both alike.
  const rounds = Array.from({ length: RUNS }, () => ({ ours: sample(list, home), theirs: sample(ripgrep, home) }));
  const ours = sumUp(rounds.map((round) => round.ours));
  const theirs = sumUp(rounds.map((round) => round.theirs));
  const cells = [ours, theirs].flatMap((sum) => [ms(sum.ms), mb(sum.peakBytes)]);
  return [label, ...cells, (ours.ms / theirs.ms).toFixed(2)];
}

export function listing(skillCounts: number[]): Measure {
  const columns = ["Skills", "`list --json`", "Peak memory", "ripgrep", "Peak memory", "Time ratio"];
  return {
    name: "list",
    title: "Listing skills",
    run() {
      const rows = skillCounts.map((skills) => compare(count(skills), skills, skillTree(skills)));
      if (realSkills)
        rows.push(compare(`${count(REAL_SKILLS)} copies of real ones`, REAL_SKILLS, copiesOf(realSkills)));
      return Promise.resolve({ tables: [{ columns, rows }] });
    },
  };
}
