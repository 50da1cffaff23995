import { writeFileSync } from "node:fs";
import path from "node:path";
import type { Page } from "@playwright/test";
import { ms, type Measure } from "../report";
import { median } from "../samples";
import { withApp } from "../setup";
import { mixed } from "./answers";
import { openChat, withPage } from "./browser";
import { mark, traced } from "./trace";

const FILE_BYTES = 1_000_000;
const KEYS = "twenty keys in a row";

/** How long the main thread is busy for each key, in the field that has the focus. */
async function costOfKey(page: Page): Promise<number> {
  const { tasks, marks } = await traced(page, async () => {
    for (const key of KEYS) {
      await mark(page, "key");
      await page.keyboard.type(key);
      await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))));
    }
  });
  const busy = (from: number, to = Infinity): number =>
    tasks.reduce((sum, { start, duration }) => (start >= from && start < to ? sum + duration : sum), 0);
  return median(marks("key").map((from, number, all) => busy(from, all[number + 1])));
}

export const typing: Measure = {
  name: "typing",
  title: "Typing in the editor",
  run: () =>
    withApp({}, (app) =>
      withPage(async (page) => {
        const file = path.join(app.workingDir, "long.md");
        const text = mixed(FILE_BYTES / 4).slice(0, FILE_BYTES);
        writeFileSync(file, text);
        await openChat(page, app.link);
        await openChat(page, `${page.url()}?applet=text-editor&file=${encodeURIComponent(file)}&line=${FILE_BYTES}`);
        await page.waitForSelector(".editor-area textarea:focus");
        const editor = await costOfKey(page);

        await page.goto("about:blank");
        await page.setContent('<textarea rows="35" cols="60" wrap="off" spellcheck="false" autofocus></textarea>');
        await page.locator("textarea").evaluate((area: HTMLTextAreaElement, text) => (area.value = text), text);
        await page.locator("textarea").press("ControlOrMeta+End");
        return {
          rows: [
            { what: "A key at the end of a 1 MB file, in the editor", figure: ms(editor) },
            { what: "The same in a bare textarea", figure: ms(await costOfKey(page)) },
          ],
        };
      }),
    ),
};
