// What the server spends on a chat as it grows tenfold, twice.

import { createSession, fetchPage, Listener } from "./client";
import { repeatTurn } from "./repeat-turn";
import { count, mb, ms, times, type Measure, type Unit } from "./report";
import { median, repeat, timed } from "./samples";
import { withApp } from "./setup";
import { idleMemory } from "./usage";

const SIZES = [500, 5_000, 50_000];
const RESTARTS = 5;
const RUNS = 21;
const QUESTION = "Which of these files has to change, and what should I run afterwards to see that it works?";

interface Costs {
  firstOpen: number;
  open: number;
  send: number;
  memory: number;
}

const LINES: [string, keyof Costs, Unit][] = [
  ["Page and join, first after a start", "firstOpen", ms],
  ["Page and join, again", "open", ms],
  ["One more message, until its turn ends", "send", ms],
  ["Idle memory afterwards", "memory", mb],
];

function costs(messages: number): Promise<Costs> {
  return withApp({}, async (app) => {
    const sessionId = await createSession(app);
    await (await Listener.join(app, sessionId)).ask(QUESTION);
    await app.kill();
    repeatTurn(app, sessionId, messages);

    const open = async (): Promise<void> => {
      if (!(await fetchPage(app, `/chat/${sessionId}`)).includes(QUESTION)) throw new Error("The chat is empty.");
      (await Listener.join(app, sessionId)).socket.close();
    };
    const firstOpen = median(await repeat(RESTARTS, () => app.restart().then(() => timed(open))));
    const again = median(await repeat(RUNS, () => timed(open)));

    const client = await Listener.join(app, sessionId);
    // This turn summarises the history, which a real chat would have done as it grew.
    await client.ask(QUESTION);
    const send = median(await repeat(RUNS, () => timed(() => client.ask(QUESTION))));
    return { firstOpen, open: again, send, memory: (await idleMemory(app.pid)).resident };
  });
}

export const messages: Measure = {
  name: "messages",
  title: "Long chats, on the server",
  async run() {
    const measured = await repeat(SIZES.length, (index) => costs(SIZES[index]!));
    const rows = LINES.map(([what, key, unit]) => {
      const values = measured.map((cost) => cost[key]);
      const steepest = Math.max(...values.slice(1).map((value, index) => value / values[index]!));
      return [what, ...values.map(unit), times(steepest), "10×", steepest <= 10 ? "met" : "**missed**"];
    });
    return { tables: [{ columns: ["Messages", ...SIZES.map(count), "Steepest step", "Target", "Result"], rows }] };
  },
};
