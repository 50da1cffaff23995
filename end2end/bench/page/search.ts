import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { SkillsMenu } from "../../support/skills-menu";
import { atMost, count, ms, type Measure } from "../report";
import { median, percentile } from "../samples";
import { withApp } from "../setup";
import { openChat, withPage } from "./browser";
import { catalogue } from "./catalogue";
import { traced } from "./trace";

const SKILLS = 10_000;
const SCRIPT_MS = 16;
const PAINTED_MS = 50;
/** As in app/src/skills_menu/popover.rs. */
const DEBOUNCE_MS = 60;
/** How long a person takes to start typing, once the list is there. */
const REACTION_MS = 400;

/** Each is searched after every letter. */
const TYPED = ["code review", "python test", "security", "pdf", "kubernetes deploy", "api doc", "translate email"];
const PASTED = [
  ..."e a t i o x".split(" "),
  ..."pyhton kuberntes migartion accesibility databse".split(" "),
  ..."zzzz qwxyz nothingmatches".split(" "),
  "use when the user asks",
  "react performance debug",
  "postgres schema migration review",
  "crvw",
  "",
];
const prefixes = (text: string): string[] => Array.from(text, (_, end) => text.slice(0, end + 1));
const QUERIES = [...TYPED.flatMap(prefixes).filter((query) => !query.endsWith(" ")), ...PASTED];

/** Runs in the page. Marks the end of each debounce, and the end of the frame after it. */
function markSearches(debounceMs: number): void {
  const original = window.setTimeout.bind(window);
  const wrapped = (run: () => void, delay?: number): number => {
    const marked = (): void => {
      performance.mark("search");
      run();
      requestAnimationFrame(() => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => dispatchEvent(new Event(performance.mark("painted").name));
        port2.postMessage(null);
      });
    };
    return original(delay === debounceMs ? marked : run, delay);
  };
  Object.assign(window, { setTimeout: wrapped });
}

/** Runs in the page. Gives the number of rows that the query found. */
async function enter(query: string): Promise<number> {
  const input = document.activeElement as HTMLInputElement;
  const painted = new Promise((resolve) => addEventListener("painted", resolve, { once: true }));
  input.value = query;
  input.dispatchEvent(new InputEvent("input", { bubbles: true }));
  await painted;
  return Number(document.getElementById("skills-list")?.ariaRowCount ?? 0);
}

async function timeSearches(page: Page): Promise<{ script: number[]; painted: number[] }> {
  const menu = new SkillsMenu(page);
  await menu.button.click();
  await menu.list.waitFor();
  const found = new Set<number>();
  const { tasks, marks } = await traced(page, async () => {
    await sleep(REACTION_MS);
    for (const query of QUERIES) found.add(await page.evaluate(enter, query));
  });
  if (!found.has(0) || found.size < TYPED.length) throw new Error("The searches did not change the list.");
  const ends = marks("painted");
  return {
    script: marks("search").map((time) => tasks.findLast(({ start }) => start <= time)!.duration),
    painted: marks("search").map((time, number) => ends[number]! - time),
  };
}

const searchAmong = (skills: number) =>
  withApp({ config: (config) => (config.agents[0].skillsRoots = [catalogue(skills)]) }, (app) =>
    withPage(async (page) => {
      await page.addInitScript(markSearches, DEBOUNCE_MS);
      await openChat(page, app.link);
      return { skills, ...(await timeSearches(page)) };
    }),
  );

export const search: Measure = {
  name: "search",
  title: "A search in the dropdown",
  async run() {
    const target = await searchAmong(SKILLS);
    const results = [target, await searchAmong(SKILLS * 10)];
    const what = `A search of ${count(SKILLS)} skills, 95% of ${QUERIES.length} queries`;
    return {
      rows: [
        atMost(`${what}: script`, percentile(target.script, 95), SCRIPT_MS, ms),
        atMost(`${what}: painted`, percentile(target.painted, 95), PAINTED_MS, ms),
      ],
      tables: [
        {
          columns: ["Skills", "Script, median", "Script, 95%", "Script, first", "Painted, median", "Painted, 95%"],
          rows: results.map(({ skills, script, painted }) => [
            count(skills),
            ...[median(script), percentile(script, 95), script[0]!, median(painted), percentile(painted, 95)].map(ms),
          ]),
        },
      ],
    };
  },
};
