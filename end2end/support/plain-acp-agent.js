// An ACP agent with no optional capability. It answers with the prompt that it got, unless the message says otherwise.
import process from "node:process";
import { createInterface } from "node:readline";

const sessionId = "plain-session";
/** @type {unknown} */
let promptId;

/** @param {object} message */
const post = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
/** @param {object} update */
const show = (update) => post({ method: "session/update", params: { sessionId, update } });

/** @param {string} text */
function answer(text, stopReason = "end_turn") {
  show({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
  post({ id: promptId, result: { stopReason } });
}

/** @param {{ type: string, text?: string }[]} blocks */
function prompt(blocks) {
  const last = blocks.at(-1)?.text ?? "";
  if (last.endsWith("Show the links")) {
    answer(JSON.stringify({ intent: "panel_intent", args: { panelId: "quick-links", intentName: "show_links" } }));
  } else if (last.endsWith("Read a file")) {
    post({ id: "read", method: "fs/read_text_file", params: { sessionId, path: "notes.txt" } });
  } else if (last.endsWith("Plan and run out")) {
    show({ sessionUpdate: "plan", entries: [{ content: "Look around", priority: "high", status: "pending" }] });
    answer("Half an", "max_tokens");
  } else {
    answer(blocks.map(({ type, text }) => text ?? `[${type} block]`).join("\n"));
  }
}

for await (const line of createInterface(process.stdin)) {
  /** @type {unknown} */
  const parsed = JSON.parse(line);
  const { id, method, params, error } =
    /** @type {{ id: unknown, method?: string, params: { prompt: [] }, error?: { code: number } }} */ (parsed);
  if (method === "initialize") {
    post({ id, result: { protocolVersion: 1 } });
  } else if (method === "session/new" && process.env.SIGNED_OUT) {
    post({ id, error: { code: -32000, message: "Authentication required" } });
  } else if (method === "session/new") {
    post({ id, result: { sessionId } });
  } else if (method === "session/prompt") {
    promptId = id;
    prompt(params.prompt);
  } else if (id === "read") {
    answer(`The client said ${error?.code}.`);
  }
}
