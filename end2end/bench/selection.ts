// From one client's request to select or drop a skill until another client's socket has the change.

import { createSession, Listener } from "./client";
import { atMost, count, ms, type Measure, type Row } from "./report";
import { median, percentile, repeat } from "./samples";
import { withApp, type Setup } from "./setup";

const CHANGES = 1000;
const TARGET_MS = 20;

function delays(setup: Setup): Promise<number[]> {
  return withApp(setup, async (app) => {
    const { skills } = await app.api<{ skills: { id: string }[] }>("GET", "/api/skills");
    const ids = skills.map((skill) => skill.id);
    const sessionId = await createSession(app);
    const other = await Listener.join(app, sessionId);
    return repeat(CHANGES, async (change) => {
      const id = ids[Math.floor(change / 2) % ids.length]!;
      const adds = change % 2 === 0;
      const started = performance.now();
      const arrival = other.next("session_updated").then((frame) => ({ frame, delay: performance.now() - started }));
      await app.api("PATCH", `/api/sessions/${sessionId}/attributes`, {
        [adds ? "addSkillIds" : "removeSkillIds"]: [id],
      });
      const { frame, delay } = await arrival;
      const { selectedSkillIds = [] } = frame.attributes as { selectedSkillIds?: string[] };
      if (selectedSkillIds.includes(id) !== adds) throw new Error(`The other client missed the change of ${id}.`);
      return delay;
    });
  });
}

function row(what: string, samples: number[]): Row {
  const slowest = atMost(what, percentile(samples, 99), TARGET_MS, ms);
  return { ...slowest, figure: `${slowest.figure}; the median is ${ms(median(samples))}` };
}

export const selection: Measure = {
  name: "selection",
  title: "Selection reaching another client",
  run: async () => ({
    rows: [
      row("99% within", await delays({})),
      row(`99% within, ${count(10_000)} skills`, await delays({ skills: 10_000 })),
    ],
  }),
};
