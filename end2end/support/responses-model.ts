import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { expect } from "@playwright/test";
import { DEFAULT_REPLY } from "./model";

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

/** One streamed response. What is sent before its request arrives waits for it. */
export class ResponsesReply {
  private response?: ServerResponse;
  private readonly waiting: ((response: ServerResponse) => void)[] = [];
  private readonly id = `resp_${randomUUID()}`;
  private message?: { id: string; text: string };

  constructor() {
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

  async requested(): Promise<void> {
    await expect.poll(() => this.response !== undefined, "the held reply is requested").toBe(true);
  }

  /** Waits until the connection is gone, as it should be after Stop. */
  async closed(): Promise<void> {
    await expect.poll(() => this.response?.destroyed, "the held reply's connection closes").toBe(true);
  }

  /** For the model server: starts to stream into `response`. */
  answer(response: ServerResponse): void {
    this.response = response;
    response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    for (const step of this.waiting.splice(0)) step(response);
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

  private whenRequested(step: (response: ServerResponse) => void): void {
    if (this.response) step(this.response);
    else this.waiting.push(step);
  }
}

function fail(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error: { message } }));
}

/** A Responses API server that gives the queued replies in order, one a request, then `DEFAULT_REPLY`. */
export class ResponsesModel {
  readonly requests: ResponsesRequest[] = [];
  private readonly queue: ((response: ServerResponse) => void)[] = [];
  private readonly server = createServer((request, response) => {
    this.route(request, response).catch((error: unknown) => fail(response, 400, String(error)));
  });

  static async start(): Promise<ResponsesModel> {
    const model = new ResponsesModel();
    await once(model.server.listen(0, "127.0.0.1"), "listening");
    return model;
  }

  get baseUrl(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  /** Queues an answer, streamed as these chunks. */
  text(...chunks: string[]): this {
    const reply = this.held();
    for (const chunk of chunks) reply.send(chunk);
    reply.finish();
    return this;
  }

  thinking(thought: string, text: string): this {
    this.held().think(thought).send(text).finish();
    return this;
  }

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

  error(status: number, message = "Scripted failure."): this {
    this.queue.push((response) => fail(response, status, message));
    return this;
  }

  /** Queues an answer that stays open until the test finishes it. */
  held(): ResponsesReply {
    const reply = new ResponsesReply();
    this.queue.push((response) => reply.answer(response));
    return reply;
  }

  /** Waits for a request. The first has index 0. */
  async request(index = 0): Promise<ResponsesRequest> {
    await expect.poll(() => this.requests.length, `the model gets request ${index}`).toBeGreaterThan(index);
    return this.requests[index]!;
  }

  async stop(): Promise<void> {
    const closed = once(this.server.close(), "close");
    this.server.closeAllConnections();
    await closed;
  }

  private async route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const route = `${request.method} ${request.url}`;
    if (route !== "POST /v1/responses") return fail(response, 404, `There is no ${route}.`);
    const asked = new ResponsesRequest((await json(request)) as ResponsesBody);
    // The ACP adapter asks for a title beside the turn, which must not take the turn's reply.
    if (asked.text.includes("generate a very short title")) return fail(response, 400, "No titles are scripted.");
    this.requests.push(asked);
    if (this.queue.length === 0) this.text(DEFAULT_REPLY);
    this.queue.shift()?.(response);
  }
}
