// Usage: suggestions.mjs BINARY SKILLS_FOLDER SENTENCES.tsv
// A line is a sentence, a tab and the ids of the skills that fit it, with commas between. No id means that none fits.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

const [binary, skills, sentences] = process.argv.slice(2);
if (!binary || !skills || !sentences) {
  console.error("usage: suggestions.mjs BINARY SKILLS_FOLDER SENTENCES.tsv");
  process.exit(2);
}

/** @typedef {{ draft: string, right: string[], offered: string[], ms: number }} Outcome */

/**
 * @param {import("node:stream").Readable} output the server's
 * @returns {Promise<URL>}
 */
async function printedLink(output) {
  for await (const line of createInterface(output)) {
    const link = /http:\S+token=\S+/.exec(line);
    if (link) return new URL(link[0]);
  }
  throw new Error("Skilldock ended before it printed its link.");
}

/**
 * @param {URL} link
 * @param {string} route
 * @param {object} [body]
 */
async function call(link, route, body) {
  const response = await fetch(link.origin + route, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${link.searchParams.get("token")}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${route} answered ${response.status}: ${text}`);
  return JSON.parse(text);
}

/**
 * @param {URL} link
 * @param {string[]} lines
 * @returns {Promise<Outcome[]>}
 */
async function ask(link, lines) {
  const { sessionId } = await call(link, "/api/sessions", {});
  const catalog = await call(link, `/api/fn/catalog?session_id=${sessionId}&version=any`);
  const known = new Set(catalog.skills.map((/** @type {{ id: string }} */ skill) => skill.id));
  console.log(`Skills: ${known.size}`);
  const outcomes = [];
  for (const line of lines) {
    const [draft = "", ids = ""] = line.split("\t");
    const right = ids.split(",").flatMap((id) => id.trim() || []);
    for (const id of right) if (!known.has(id)) console.error(`The folder has no skill \`${id}\`.`);
    const started = performance.now();
    /** @type {{ id: string }[]} */
    const fits = await call(link, "/api/fn/suggest_skills", { session_id: sessionId, draft, taken: [] });
    outcomes.push({ draft, right, offered: fits.map((skill) => skill.id), ms: performance.now() - started });
  }
  return outcomes;
}

/** @param {Outcome[]} outcomes */
function report(outcomes) {
  const tasks = outcomes.filter(({ right }) => right.length > 0);
  const others = outcomes.filter(({ right }) => right.length === 0);
  const hits = tasks.filter(({ right, offered }) => offered.some((id) => right.includes(id)));
  const firsts = tasks.filter(({ right, offered }) => right.includes(offered[0] ?? ""));
  const falseOffers = others.filter(({ offered }) => offered.length > 0);
  /** @type {(part: Outcome[], whole: Outcome[]) => string} */
  const rate = (part, whole) =>
    `${part.length} of ${whole.length} (${Math.round((100 * part.length) / (whole.length || 1))}%)`;
  const [first = NaN, ...times] = outcomes.map(({ ms }) => ms);
  const median = times.sort((a, b) => a - b)[Math.floor(times.length / 2)] ?? NaN;

  console.log(`A right skill among the three: ${rate(hits, tasks)}`);
  console.log(`A right skill first: ${rate(firsts, tasks)}`);
  console.log(`An offer when none fits: ${rate(falseOffers, others)}`);
  console.log(
    `A query over HTTP: ${median.toFixed(1)} ms (median); the first, which indexes: ${first.toFixed(0)} ms\n`,
  );
  for (const { draft, right, offered } of [...tasks.filter((task) => !hits.includes(task)), ...falseOffers]) {
    console.log(`${draft}\n  wanted ${right.join(", ") || "none"}; got ${offered.join(", ") || "none"}`);
  }
}

const lines = readFileSync(sentences, "utf8")
  .split("\n")
  .filter((line) => line.trim());
const home = mkdtempSync(join(tmpdir(), "skilldock-bench-"));
const config = join(home, "config.json");
writeFileSync(config, JSON.stringify({ agents: [{ agentId: "bench", skillsRoots: [resolve(skills)] }] }));
const server = spawn(resolve(binary), ["serve", "--config", config, "--data-dir", home, "--port", "0", "--no-open"], {
  cwd: home,
  env: { HOME: home, SKILLDOCK_PROBE_URLS: "", SKILLDOCK_AGENT_PATH: "" },
  stdio: ["ignore", "pipe", "inherit"],
});
const closed = once(server, "close");
try {
  report(await ask(await printedLink(server.stdout), lines));
} finally {
  server.kill();
  await closed;
  rmSync(home, { recursive: true });
}
