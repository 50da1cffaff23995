import type { Page } from "@playwright/test";
import type { App } from "../../support/app";
import { ScriptedModel } from "../../support/model";
import { SessionClient } from "../../support/session-client";
import { repeatTurn } from "../repeat-turn";
import { atMost, count, ms, type Measure } from "../report";
import { median, repeat } from "../samples";
import { withApp } from "../setup";
import { mixed } from "./answers";
import { openChat, withPage } from "./browser";

const SIZES = [50, 5_000, 50_000];
const TARGET_SIZE = 5_000;
const LIMIT_MS = 300;
const RUNS = 5;
const ANSWER_WORDS = 150;

interface Chat {
  id: string;
  messages: number;
}

/** Has the server store one turn of each chat, and then repeats its events in the database. */
async function writeChats(app: App, model: ScriptedModel): Promise<Chat[]> {
  const chats: Chat[] = [];
  for (const messages of SIZES) {
    const client = await SessionClient.create(app);
    model.text(mixed(ANSWER_WORDS));
    await client.ask(`A chat of ${messages} messages`);
    chats.push({ id: client.id, messages });
  }
  await app.kill();
  for (const { id, messages } of chats) repeatTurn(app, id, messages);
  return chats;
}

/** Runs in the page. Marks the end of each frame that first shows the end of another chat, and the hydration. */
function markChats(): void {
  const afterFrame = (name: string): void => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => void performance.mark(name);
    port2.postMessage(null);
  };
  let shown: Element | undefined;
  let isLive = false;
  const look = (): void => {
    const footer = Array.from(document.querySelectorAll(".turn-footer")).at(-1);
    const turns = footer?.closest(".turns") ?? undefined;
    if (turns !== shown && document.readyState !== "loading" && footer) {
      shown = turns;
      afterFrame("shown");
    }
    if (!isLive && document.documentElement.hasAttribute("data-joined")) {
      isLive = true;
      performance.mark("live");
    }
    requestAnimationFrame(look);
  };
  requestAnimationFrame(look);
}

async function markedAt(page: Page, name: string): Promise<number> {
  const time = await page.waitForFunction((name) => performance.getEntriesByName(name)[0]?.startTime, name);
  return (await time.jsonValue())!;
}

async function settle(page: Page, { id }: Chat): Promise<void> {
  await page.waitForSelector(`html[data-joined="${id}"]`);
  await page.waitForSelector(".turn:last-of-type .code-keyword");
  const end = (await page.locator(".turn-footer").last().boundingBox())!;
  if (end.y < 0 || end.y > page.viewportSize()!.height) throw new Error("The last message is not in view.");
}

async function click(page: Page, chat: Chat): Promise<number> {
  // The page's loader rewrites the document, which drops the listeners of an init script.
  await page.evaluate(() => {
    performance.clearMarks();
    addEventListener("click", () => void performance.mark("clicked"), { capture: true, once: true });
  });
  await page.locator(`a[href="/chat/${chat.id}"]`).click();
  const time = (await markedAt(page, "shown")) - (await markedAt(page, "clicked"));
  await settle(page, chat);
  return time;
}

async function load(page: Page, app: App, chat: Chat): Promise<{ shown: number; live: number }> {
  await page.goto(`${app.origin}/chat/${chat.id}`);
  const times = { shown: await markedAt(page, "shown"), live: await markedAt(page, "live") };
  await settle(page, chat);
  return times;
}

async function timeChats(page: Page, app: App, chats: Chat[]) {
  await page.addInitScript(markChats);
  await app.restart();
  await openChat(page, app.link);
  const results = [];
  for (const chat of chats) {
    const other = chats.find((candidate) => candidate !== chat)!;
    const clicks = await repeat(RUNS, async () => {
      await load(page, app, chats[0] === chat ? other : chats[0]!);
      // A server that has just started must read the chat from the database.
      await app.restart();
      await page.reload();
      await page.waitForSelector("html[data-joined]");
      const cold = await click(page, chat);
      await click(page, other);
      return { cold, warm: await click(page, chat) };
    });
    const loads = await repeat(RUNS, () => load(page, app, chat));
    results.push({
      messages: chat.messages,
      cold: median(clicks.map(({ cold }) => cold)),
      warm: median(clicks.map(({ warm }) => warm)),
      shown: median(loads.map(({ shown }) => shown)),
      live: median(loads.map(({ live }) => live)),
    });
  }
  return results;
}

export const longChat: Measure = {
  name: "long-chat",
  title: "Opening a long chat",
  async run() {
    const model = await ScriptedModel.start();
    const results = await withApp({ modelUrl: model.baseUrl }, async (app) => {
      const chats = await writeChats(app, model);
      return withPage((page) => timeChats(page, app, chats));
    }).finally(() => model.stop());
    const target = results.find(({ messages }) => messages === TARGET_SIZE)!;
    const what = `Opening a chat of ${count(TARGET_SIZE)} messages`;
    return {
      rows: [
        atMost(`${what}, by a click`, target.cold, LIMIT_MS, ms),
        atMost(`${what}, by a page load`, target.shown, LIMIT_MS, ms),
      ],
      tables: [
        {
          columns: ["Messages", "Click, read from the database", "Click, in memory", "Page load", "Page load, joined"],
          rows: results.map(({ messages, cold, warm, shown, live }) => [
            count(messages),
            ...[cold, warm, shown, live].map(ms),
          ]),
        },
      ],
    };
  },
};
