import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { HeldStream } from "./held-stream";
import { fail, ScriptedServer } from "./scripted-server";

export const RESPONSES_USAGE = { input_tokens: 120, output_tokens: 30, total_tokens: 150 };

interface InputItem {
  type: string;
  role?: string;
  content?: { type: string; text?: string; image_url?: string }[] | null;
  output?: string | { text?: string }[];
}

interface ResponsesBody {
  model: string;
  input: InputItem[];
  tools?: { name?: string }[];
  reasoning?: { effort?: string } | null;
}

const textOf = ({ content, output }: InputItem): string =>
  typeof output === "string" ? output : (output ?? content ?? []).map((part) => part.text ?? "").join("\n");

/** What a program asked of the Responses API. */
export class ResponsesRequest {
  constructor(readonly body: ResponsesBody) {}

  /** All that the conversation holds, whoever said it. */
  get text(): string {
    return this.body.input.map(textOf).join("\n");
  }

  /** What came after the model's last message. */
  get newText(): string {
    const lastAnswer = this.body.input.map((item) => item.role).lastIndexOf("assistant");
    return this.body.input
      .slice(lastAnswer + 1)
      .map(textOf)
      .join("\n");
  }

  get toolOutputs(): string[] {
    return this.body.input.filter((item) => item.type.endsWith("_call_output")).map(textOf);
  }

  get toolNames(): string[] {
    return (this.body.tools ?? []).flatMap((tool) => tool.name ?? []);
  }

  get imageUrls(): string[] {
    return this.body.input.flatMap((item) => item.content ?? []).flatMap((part) => part.image_url ?? []);
  }
}

/** One streamed answer of the Responses API. */
export class ResponsesReply extends HeldStream {
  private readonly id = `resp_${randomUUID()}`;
  private message?: { id: string; text: string };

  constructor() {
    super();
    this.event("response.created", { response: { id: this.id } });
  }

  send(delta: string): this {
    if (!this.message) {
      this.message = { id: `msg_${randomUUID()}`, text: "" };
      const item = { type: "message", id: this.message.id, role: "assistant", content: [] };
      this.event("response.output_item.added", { item });
    }
    this.message.text += delta;
    return this.event("response.output_text.delta", { item_id: this.message.id, delta });
  }

  think(text: string): this {
    const item = { type: "reasoning", id: `rs_${randomUUID()}`, summary: [] };
    this.event("response.output_item.added", { item });
    this.event("response.reasoning_summary_text.delta", { item_id: item.id, summary_index: 0, delta: text });
    return this.event("response.output_item.done", { item: { ...item, summary: [{ type: "summary_text", text }] } });
  }

  callTool(name: string, args: unknown, namespace?: string): this {
    this.endMessage();
    const item = { type: "function_call", call_id: `call_${randomUUID()}`, name, arguments: JSON.stringify(args) };
    return this.event("response.output_item.done", { item: { ...item, namespace } });
  }

  finish(): void {
    this.endMessage();
    this.event("response.completed", { response: { id: this.id, usage: RESPONSES_USAGE } });
    this.whenRequested((response) => response.end());
  }

  private endMessage(): void {
    if (!this.message) return;
    const { id, text } = this.message;
    this.message = undefined;
    const item = { type: "message", id, role: "assistant", content: [{ type: "output_text", text }] };
    this.event("response.output_item.done", { item });
  }

  private event(type: string, fields: object): this {
    const data = JSON.stringify({ type, ...fields });
    this.whenRequested((response) => response.write(`event: ${type}\ndata: ${data}\n\n`));
    return this;
  }
}

/** A scripted server of the Responses API. */
export class ResponsesModel extends ScriptedServer<ResponsesRequest, ResponsesReply> {
  /** An MCP server's tools are in a `namespace`. */
  toolCall(name: string, args: unknown, namespace?: string): this {
    this.held().callTool(name, args, namespace).finish();
    return this;
  }

  /** Queues a command that asks to leave Codex's sandbox, and so needs an approval. */
  escalatedCommand(cmd: string): this {
    const justification = "The test needs it.";
    return this.toolCall("exec_command", {
      cmd,
      login: false,
      sandbox_permissions: "require_escalated",
      justification,
    });
  }

  protected newReply(): ResponsesReply {
    return new ResponsesReply();
  }

  protected async route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const route = `${request.method} ${request.url}`;
    if (route !== "POST /v1/responses") return fail(response, 404, `There is no ${route}.`);
    const asked = new ResponsesRequest((await json(request)) as ResponsesBody);
    // The ACP adapter asks for a title beside the turn, which must not take the turn's reply.
    if (asked.text.includes("generate a very short title")) return fail(response, 400, "No titles are scripted.");
    this.answer(asked, response);
  }
}
