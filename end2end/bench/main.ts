// What scripts/bench runs. SKILLDOCK_BIN names the binary.

import { execFileSync } from "node:child_process";
import { availableParallelism, cpus, totalmem, type } from "node:os";
import { binaryPath } from "../support/binary";
import { age } from "./age";
import { checkpoints } from "./checkpoints";
import { listing } from "./listing";
import { memory } from "./memory";
import { messages } from "./messages";
import { pageMeasures } from "./page/index";
import { projects } from "./projects";
import { markdown } from "./report";
import { selection } from "./selection";
import { start } from "./start";
import { tokens } from "./tokens";

const isCount = (word: string): boolean => /^[1-9]\d*$/.test(word);
// With `--check`, a wrong name is refused before anything is built or installed.
const onlyChecks = process.argv[2] === "--check";
const words = process.argv.slice(onlyChecks ? 3 : 2);
const skillCounts = words.filter(isCount).map(Number);
const names = words.map((word) => (isCount(word) ? "list" : word));

const list = listing(skillCounts.length > 0 ? skillCounts : [10_000, 100_000]);
const measures = [start, memory, selection, tokens, messages, age, projects, checkpoints, list, ...pageMeasures];
const known = measures.map((measure) => measure.name);
if (!names.every((name) => known.includes(name))) {
  console.error(`usage: scripts/bench [NAME | SKILLS]...
NAME is one of: ${known.join(", ")}. With none, all run.
The generated skills take over 2 GB, and stay in ~/.cache/skilldock/bench.
SKILLS is a number of skills for \`list\`; the default is 10000 100000.`);
  process.exit(2);
}
if (onlyChecks) process.exit(0);

// Exiting ends the servers and removes the scratch folder, which dying of a signal would not.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(130));

const version = execFileSync(binaryPath(), ["--version"], { encoding: "utf8" }).trim();
const machine = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, ${Math.round(totalmem() / 1e9)} GB`;
console.log(`${version} on ${type()}, with ${machine}.`);

let failed = false;
for (const measure of measures.filter(({ name }) => names.length === 0 || names.includes(name))) {
  console.log(`\n## ${measure.title}\n`);
  const started = performance.now();
  try {
    console.log(markdown(await measure.run()));
  } catch (error) {
    failed = true;
    console.log(`This measure failed. ${String(error)}`);
  }
  console.error(`(${measure.name} took ${Math.round((performance.now() - started) / 1000)} s)`);
}
process.exit(failed ? 1 : 0);
