import { execFileSync } from "node:child_process";
import path from "node:path";
import type { App } from "../support/app";

/**
 * Makes a chat of one turn as long as asked, since sending 50,000 messages would take minutes. The server must be
 * stopped. The copies are not in the search index.
 */
export function repeatTurn(app: App, sessionId: string, messages: number): void {
  const sql = (input: string): string =>
    execFileSync("sqlite3", ["-bail", path.join(app.dataDir, "skilldock.db")], { input, encoding: "utf8" });
  const turns = messages / 2;
  sql(`
    BEGIN;
    WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n + 1 < ${turns})
    INSERT INTO events (session_id, seq, at, format, body)
      SELECT id, seq + n * last_seq, at, format,
        json_replace(body, '$.messageSeq', json_extract(body, '$.messageSeq') + n * last_seq)
      FROM copies CROSS JOIN sessions CROSS JOIN events WHERE id = '${sessionId}' AND session_id = id;
    UPDATE sessions SET last_seq = last_seq * ${turns} WHERE id = '${sessionId}';
    COMMIT;`);
}
