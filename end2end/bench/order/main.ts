// Writes the linker script that puts the start-up code together. `scripts/order-code` runs it.

import { readFileSync, writeFileSync } from "node:fs";
import { startupAddresses } from "./trace";

/** One more pattern is worth it if it keeps out this many bytes of other code. */
const PATTERN_BYTES = 500;
/** A line of lld's map for the code of one function: its address, its size, the file that it came from, and its section. */
const CODE_LINE = /^ *(\w+) +\w+ +(\w+) +\d+ +(.+):\((\.text\..+)\)$/gm;

interface Code {
  /** Its section without the symbol's hash, which differs from build to build. */
  name: string;
  bytes: number;
  runs: boolean;
}

interface Choice {
  prefixes: string[];
  /** The bytes that they take in and that never run, and the price of each pattern. */
  cost: number;
}

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item))!).push(item);
  return groups;
}

/** The cheapest prefixes that take in all of `codes` that runs. Their names share the first `length` characters. */
function choose(codes: Code[], length: number): Choice {
  if (!codes.some((code) => code.runs)) return { prefixes: [], cost: 0 };
  const idleBytes = codes.reduce((sum, code) => sum + (code.runs ? 0 : code.bytes), 0);
  const whole = { prefixes: [codes[0]!.name.slice(0, length)], cost: idleBytes + PATTERN_BYTES };
  if (idleBytes === 0 || codes.some((code) => code.name.length === length && code.runs)) return whole;
  // Most characters part nothing.
  let end = length;
  while (codes.every(({ name }) => end + 1 < name.length && name[end] === codes[0]!.name[end])) end++;
  const parts = [...groupBy(codes, (code) => code.name.charAt(end)).values()].map((part) => choose(part, end + 1));
  const cost = parts.reduce((sum, part) => sum + part.cost, 0);
  return cost < whole.cost ? { prefixes: parts.flatMap((part) => part.prefixes), cost } : whole;
}

const [map, script] = process.argv.slice(2) as [string, string];
const addresses = await startupAddresses();
const codes = [...readFileSync(map, "utf8").matchAll(CODE_LINE)].map(([, address, bytes, file, section]) => ({
  // The binary's own crate is no archive.
  file: /\/(lib\w+)-\w+\.rlib\(/.exec(file!)?.[1]?.replace(/.+/, "*/$&-*") ?? "*/deps/skilldock-*",
  name: section!.replace(/(?<=17h)[0-9a-f]{16}E.*|(?<=Cs)[0-9A-Za-z]{8,12}_.*/, ""),
  bytes: parseInt(bytes!, 16),
  runs: addresses.has(parseInt(address!, 16)),
}));
if (!codes.some((code) => code.runs)) throw new Error(`No function of the trace is in ${map}.`);

const lines = ["/* Written by scripts/order-code. */", "SECTIONS { .text.startup : {"];
for (const [file, own] of [...groupBy(codes, (code) => code.file)].sort(([a], [b]) => (a < b ? -1 : 1))) {
  const { prefixes } = choose(own, ".text.".length);
  if (prefixes.length > 0) lines.push(`${file}(`, ...prefixes.sort().map((prefix) => `  ${prefix}*`), ")");
}
writeFileSync(script, [...lines, "} } INSERT BEFORE .text;", ""].join("\n"));
