// What piles up with use, and what it adds to a page, a turn and a search.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import path from "node:path";
import type { App } from "../support/app";
import type { Config } from "../support/config";
import { createSession, fetchPage, Listener } from "./client";
import { count, kb, mb, ms, times, type Measure } from "./report";
import { median, repeat, timed } from "./samples";
import { withApp } from "./setup";

const CHATS = [100, 5_000, 50_000];
const IMAGES = [0, 20, 200];
const IMAGE_BYTES = 1_000_000;
const RUNS = 11;
const PNG_START = Buffer.from("89504e470d0a1a0a", "hex");

const database = (app: App): string => path.join(app.dataDir, "skilldock.db");
const sql = (app: App, input: string): string =>
  execFileSync("sqlite3", ["-bail", database(app)], { input, encoding: "utf8" });

/** Copies the only chat. Every fifth copy is a run of one job. */
function copyChat(app: App, chats: number): void {
  sql(
    app,
    `BEGIN;
    WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n + 1 < ${chats})
    INSERT INTO sessions (id, attributes, revision, last_seq, created_at, updated_at, job_id)
      SELECT printf('%020d', n), iif(n % 5, attributes, json_set(attributes, '$.jobId', 1)), revision, last_seq,
        created_at - n, updated_at - n, iif(n % 5, NULL, 1) FROM copies, (SELECT * FROM sessions);
    INSERT INTO events SELECT id, seq, at, format, body FROM (SELECT * FROM events), sessions WHERE id != session_id;
    INSERT INTO searchable (session_id, seq)
      SELECT sessions.id, seq FROM (SELECT * FROM searchable), sessions WHERE sessions.id != session_id;
    COMMIT;`,
  );
}

function withChats(chats: number): Promise<string[]> {
  return withApp({}, async (app) => {
    const sessionId = await createSession(app);
    await (await Listener.join(app, sessionId)).ask("Which of these files has to change?");
    await app.kill();
    copyChat(app, chats);
    await app.restart();
    const page = () => fetchPage(app, `/chat/${sessionId}`);
    const search = () => app.api("POST", "/api/fn/search", { query: "日本" });
    const [bytes, drawn] = [Buffer.byteLength(await page()), median(await repeat(RUNS, () => timed(page)))];
    const searched = median(await repeat(RUNS, () => timed(search)));
    const client = await Listener.join(app, sessionId);
    const turnBesideSearches = async (): Promise<number> => {
      const searches = Promise.all([search(), search(), search(), search()]);
      const time = await timed(() => client.ask("hi"));
      await searches;
      return time;
    };
    return [count(chats), kb(bytes), ms(drawn), ms(searched), ms(median(await repeat(RUNS, turnBesideSearches)))];
  });
}

function withImages(images: number): Promise<string[]> {
  const config = (edited: Config): void => void (edited.agents[0].chat.contextTokens = 16_000);
  return withApp({ config }, async (app) => {
    const sessionId = await createSession(app);
    const client = await Listener.join(app, sessionId);
    for (let number = 0; number < images; number++) {
      const data = Buffer.concat([PNG_START, randomBytes(IMAGE_BYTES)]).toString("base64");
      await client.ask("Look", { items: [{ type: "image", name: "photo.png", data }] });
    }
    // Long messages push the last images into the summary too.
    for (let number = 0; number < 4; number++) await client.ask("word ".repeat(4_000));
    const turn = median(await repeat(RUNS, () => timed(() => client.ask("hi"))));
    await app.kill();
    sql(app, "PRAGMA wal_checkpoint(TRUNCATE)");
    const bytes = statSync(database(app)).size;
    return [count(images), ms(turn), mb(bytes), images ? times(bytes / (images * IMAGE_BYTES)) : ""];
  });
}

export const age: Measure = {
  name: "age",
  title: "Many chats and old images",
  run: async () => ({
    tables: [
      {
        columns: ["Chats", "A page's HTML", "Its time", "A search for two characters", "A turn beside four such"],
        rows: await repeat(CHATS.length, (index) => withChats(CHATS[index]!)),
      },
      {
        columns: ["Summarised images", "A turn", "The database", "Against the images"],
        rows: await repeat(IMAGES.length, (index) => withImages(IMAGES[index]!)),
      },
    ],
  }),
};
