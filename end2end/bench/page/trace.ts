import type { Page } from "@playwright/test";

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** In microseconds, as `dur` is. */
  ts: number;
  dur?: number;
}

/** In milliseconds. */
export interface Task {
  start: number;
  duration: number;
}

/** What the page's main thread did. */
export interface Trace {
  tasks: Task[];
  /** When the page called `performance.mark(name)`. */
  marks: (name: string) => number[];
}

const FIRST_MARK = "traced";

/** Records Chromium's own trace of tasks, which cover script, style, layout and paint, while `work` runs. */
export async function traced(page: Page, work: () => Promise<void>): Promise<Trace> {
  const browser = page.context().browser()!;
  await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline", "blink.user_timing"] });
  await mark(page, FIRST_MARK);
  await work();
  const { traceEvents } = JSON.parse((await browser.stopTracing()).toString()) as { traceEvents: TraceEvent[] };
  const first = traceEvents.find(({ name }) => name === FIRST_MARK);
  if (!first) throw new Error("The trace has nothing of the page.");
  const events = traceEvents.filter(({ pid, tid, ts }) => pid === first.pid && tid === first.tid && ts >= first.ts);
  const named = (wanted: string): TraceEvent[] =>
    events.filter(({ name }) => name === wanted).sort((one, other) => one.ts - other.ts);
  return {
    tasks: named("RunTask").map(({ ts, dur = 0 }) => ({ start: ts / 1e3, duration: dur / 1e3 })),
    marks: (name) => named(name).map(({ ts }) => ts / 1e3),
  };
}

export async function mark(page: Page, name: string): Promise<void> {
  await page.evaluate((name) => void performance.mark(name), name);
}
