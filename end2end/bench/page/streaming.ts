import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { ScriptedModel } from "../../support/model";
import type { StreamedReply } from "../../support/model-reply";
import { atMost, count, ms, times, type Measure } from "../report";
import { withApp } from "../setup";
import { mixed, SHAPES } from "./answers";
import { openChat, withPage } from "./browser";
import { mark, traced } from "./trace";

const WORDS = 20_000;
const LONGEST_TASK_MS = 50;
/** The last tenth of an answer may cost this much more than the first, and still count as even. */
const UNEVENNESS = 2;
/** An answer comes as 1,000 deltas in 10 seconds, however long it is. */
const DELTAS_PER_TENTH = 100;
const DELTA_MS = 10;
const LAST_WORDS = "That is all.";

interface Cost {
  longest: number;
  /** The longest task from the last word on. */
  ending: number;
  /** How long the main thread was busy. */
  firstTenth: number;
  lastTenth: number;
}

async function sendPaced(page: Page, reply: StreamedReply, text: string): Promise<void> {
  const at = (delta: number): number => Math.round((text.length * delta) / (DELTAS_PER_TENTH * 10));
  for (let tenth = 0; tenth < 10; tenth++) {
    await mark(page, "tenth");
    const started = performance.now();
    for (let step = 0; step < DELTAS_PER_TENTH; step++) {
      const delta = tenth * DELTAS_PER_TENTH + step;
      reply.send(text.slice(at(delta), at(delta + 1)));
      await sleep(Math.max(0, started + (step + 1) * DELTA_MS - performance.now()));
    }
  }
  await mark(page, "tenth");
}

/** Runs in the page. Playwright's own queries would be long tasks in so large a document. */
function hasEnded(lastWords: string): boolean {
  const lastCode = Array.from(document.getElementsByTagName("code"))
    .filter((code) => code.parentElement?.tagName === "PRE")
    .at(-1);
  let tail = lastCode?.lastElementChild;
  if (tail?.classList.contains("piece")) tail = tail.lastElementChild;
  const isColoured = !lastCode || Boolean(tail);
  let last = document.getElementsByClassName("markdown")[0]?.lastElementChild;
  if (last?.className === "markdown-batch") last = last.lastElementChild;
  return document.getElementsByClassName("turn-footer").length > 0 && last?.textContent === lastWords && isColoured;
}

async function stream(text: string): Promise<Cost> {
  const model = await ScriptedModel.start();
  const reply = model.held();
  const { tasks, marks } = await withApp({ modelUrl: model.baseUrl }, (app) =>
    withPage(async (page) => {
      await openChat(page, app.link);
      await page.getByRole("textbox", { name: "Message", exact: true }).fill("Write at length.");
      await page.keyboard.press("Enter");
      await reply.requested();
      return traced(page, async () => {
        await sendPaced(page, reply, text);
        reply.send(`\n\n${LAST_WORDS}`).finish();
        await page.waitForFunction(hasEnded, LAST_WORDS, { polling: 200 });
        await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))));
      });
    }),
  ).finally(() => model.stop());
  const edges = marks("tenth");
  const between = (from = 0, to = Infinity): number[] =>
    tasks.filter(({ start }) => start >= from && start < to).map(({ duration }) => duration);
  const longest = (durations: number[]): number => durations.reduce((one, other) => Math.max(one, other));
  const busy = (tenth: number): number => between(edges[tenth], edges[tenth + 1]).reduce((sum, next) => sum + next);
  return { longest: longest(between()), ending: longest(between(edges[10])), firstTenth: busy(0), lastTenth: busy(9) };
}

export const streaming: Measure = {
  name: "streaming",
  title: "Streaming a long answer",
  async run() {
    const costs: [string, Cost][] = [];
    for (const [shape, write] of Object.entries(SHAPES)) costs.push([shape, await stream(write(WORDS))]);
    const worst = (of: (cost: Cost) => number): number => Math.max(...costs.map(([, cost]) => of(cost)));
    const what = `Streaming ${count(WORDS)} words, in the worst of ${costs.length} shapes`;
    const rows = [
      atMost(
        `${what}: the longest task`,
        worst((cost) => cost.longest),
        LONGEST_TASK_MS,
        ms,
      ),
      atMost(
        `${what}: last tenth to first`,
        worst((cost) => cost.lastTenth / cost.firstTenth),
        UNEVENNESS,
        times,
      ),
    ];
    costs.push([`Mixed, ${count(WORDS * 10)} words`, await stream(mixed(WORDS * 10))]);
    const table = {
      columns: ["Answer", "Longest task", "Longest at its end", "Busy in the first tenth", "In the last"],
      rows: costs.map(([shape, { longest, ending, firstTenth, lastTenth }]) => [
        shape,
        ...[longest, ending, firstTenth, lastTenth].map(ms),
      ]),
    };
    return { rows, tables: [table] };
  },
};
