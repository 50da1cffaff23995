// Usage: main.mjs BINARY SCRATCH_FOLDER SKILLS...

import { spawnSync } from "node:child_process";
import { closeSync, mkdirSync, openSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join, resolve } from "node:path";

import { writeTree } from "./tree.mjs";

const RUNS = 11;
const [binary = "", scratch = "", ...counts] = process.argv.slice(2);
const home = join(scratch, "home");
const outputFile = join(scratch, "output");

/** @typedef {{ seconds: number, megabytes: number }} Sample */

/**
 * Runs a command in an empty home, with its standard output going to `outputFile`.
 * @param {string[]} command
 * @returns {Sample}
 */
function measure(command) {
  const isMac = process.platform === "darwin";
  const output = openSync(outputFile, "w");
  const started = performance.now();
  const run = spawnSync("/usr/bin/time", [...(isMac ? ["-l"] : ["-f", "%M maximum resident"]), ...command], {
    cwd: home,
    env: { HOME: home, PATH: process.env.PATH },
    stdio: ["ignore", output, "pipe"],
    encoding: "utf8",
  });
  const seconds = (performance.now() - started) / 1000;
  closeSync(output);
  const peak = /(\d+) +maximum resident/.exec(run.stderr);
  if (run.status !== 0 || !peak) throw new Error(`${command.join(" ")} failed: ${run.error ?? run.stderr}`);
  return { seconds, megabytes: (Number(peak[1]) * (isMac ? 1 : 1024)) / 1e6 };
}

/**
 * @param {Sample[]} samples
 * @returns {Sample} the median time and the highest peak
 */
function sumUp(samples) {
  const times = samples.map((sample) => sample.seconds).sort((a, b) => a - b);
  return {
    seconds: times[Math.floor(times.length / 2)] ?? NaN,
    megabytes: Math.max(...samples.map((sample) => sample.megabytes)),
  };
}

/**
 * @param {number} count
 * @returns {string} a row of the table
 */
function compare(count) {
  const tree = join(scratch, "tree");
  writeTree(tree, count);
  // Writing the tree to disk would otherwise compete with the runs.
  spawnSync("sync");
  const list = [resolve(binary), "list", "--json", "--skill-dir", tree];
  const ripgrep = ["rg", "-uu", "-m1", "^description:", tree];

  // These first runs warm the cache, and show that both commands find every skill.
  measure(list);
  const listed = JSON.parse(readFileSync(outputFile, "utf8")).length;
  measure(ripgrep);
  const matched = readFileSync(outputFile, "utf8").trimEnd().split("\n").length;
  if (listed !== count || matched !== count) {
    throw new Error(`Of ${count} skills, Skilldock listed ${listed} and ripgrep matched ${matched}.`);
  }

  // In turns, so that other load on the machine falls on both alike.
  const rounds = Array.from({ length: RUNS }, () => ({ ours: measure(list), theirs: measure(ripgrep) }));
  rmSync(tree, { recursive: true });
  const ours = sumUp(rounds.map((round) => round.ours));
  const theirs = sumUp(rounds.map((round) => round.theirs));
  const cells = [ours, theirs].flatMap(({ seconds, megabytes }) => [
    `${seconds.toFixed(3)} s`,
    `${megabytes.toFixed(0)} MB`,
  ]);
  return `| ${count.toLocaleString("en")} | ${cells.join(" | ")} | ${(ours.seconds / theirs.seconds).toFixed(2)} |`;
}

mkdirSync(home);
console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}; the median of ${RUNS} runs, with a warm cache\n`);
console.log("| Skills | `list --json` | Peak memory | ripgrep | Peak memory | Time ratio |\n|---|---|---|---|---|---|");
for (const count of counts) console.log(compare(Number(count)));
