// What a process uses, as Linux reports it.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const MS_A_TICK = 10;
const QUIET_MS = 3000;
const LONGEST_SETTLING_MS = 60_000;

export interface Memory {
  resident: number;
  /** The part that is the program's own file and its libraries, which the system can drop at any time. */
  fileBacked: number;
}

function procFile(pid: number, name: string): string {
  if (process.platform !== "linux") throw new Error("This measure reads /proc, so it needs Linux.");
  return readFileSync(`/proc/${pid}/${name}`, "utf8");
}

export function cpuMs(pid: number): number {
  const stat = procFile(pid, "stat");
  const [user, system] = stat.slice(stat.lastIndexOf(")")).split(" ").slice(12);
  return (Number(user) + Number(system)) * MS_A_TICK;
}

/** Waits for some seconds in which the process does next to nothing, and then reads its memory. */
export async function idleMemory(pid: number): Promise<Memory> {
  for (let waited = 0; waited < LONGEST_SETTLING_MS; waited += QUIET_MS) {
    const before = cpuMs(pid);
    await sleep(QUIET_MS);
    if (cpuMs(pid) - before > MS_A_TICK) continue;
    const status = procFile(pid, "status");
    const bytes = (field: string): number => Number(new RegExp(`${field}:\\s+(\\d+) kB`).exec(status)?.[1]) * 1024;
    return { resident: bytes("VmRSS"), fileBacked: bytes("RssFile") };
  }
  throw new Error(`The server was still busy after ${LONGEST_SETTLING_MS / 1000} s.`);
}
