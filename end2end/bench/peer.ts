// Open WebUI Computer, another self-hosted chat for agents. scripts/bench installs it and names it in SKILLDOCK_PEER.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { WAIT_MS } from "../support/timeouts";
import { scratch } from "./setup";

const program = process.env.SKILLDOCK_PEER ?? "";
export const PEER = "Open WebUI Computer";
export const hasPeer = program !== "";
export const peerNotes = hasPeer ? [] : [`${PEER} is not installed, so its figures are left out.`];

export interface PeerRun {
  pid: number;
  url: string;
  /** From its start until its page's HTML was here. */
  firstPageMs: number;
}

/** It prints the port that it was given, so it cannot be asked for any free one. */
async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export const newPeerHome = (): string => mkdtempSync(path.join(scratch, "peer-"));

export async function withPeer<Result>(home: string, use: (run: PeerRun) => Promise<Result>): Promise<Result> {
  const port = String(await freePort());
  const started = performance.now();
  const child = spawn(program, ["run", "--headless", "--host", "127.0.0.1", "--port", port], {
    cwd: home,
    env: { HOME: home, PATH: process.env.PATH },
  });
  const kill = (): void => void child.kill("SIGKILL");
  process.once("exit", kill);
  const closed = once(child, "close");
  let output = "";
  const listening = new Promise<boolean>((resolve) => {
    const read = (chunk: Buffer): void => {
      output += chunk.toString();
      if (output.includes("Uvicorn running on")) resolve(true);
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
  });
  try {
    const gaveUp = Promise.race([closed, sleep(WAIT_MS, null, { ref: false })]).then(() => false);
    if (!(await Promise.race([listening, gaveUp]))) throw new Error(`${PEER} did not start:\n${output}`);
    const url = `http://127.0.0.1:${port}/`;
    const page = await fetch(url);
    if (!page.ok || !/<html/i.test(await page.text())) throw new Error(`${PEER} gave no page: ${page.status}.`);
    return await use({ pid: child.pid!, url, firstPageMs: performance.now() - started });
  } finally {
    kill();
    process.off("exit", kill);
    await closed;
  }
}
