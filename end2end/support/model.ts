import { once } from "node:events";
import { createServer, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { expect } from "@playwright/test";
import { StreamedReply, type ToolCall } from "./model-reply";
import { ModelRequest, type ChatCompletionBody } from "./model-request";

export const MODEL_NAMES = ["test-model", "other-model"];
export const DEFAULT_REPLY = "This is the scripted answer.";

const errorBody = (message: string): object => ({ error: { message } });

function respond(response: ServerResponse, status: number, body: object | string, headers?: OutgoingHttpHeaders): void {
  const isText = typeof body === "string";
  response.writeHead(status, { "content-type": isText ? "text/plain" : "application/json", ...headers });
  response.end(isText ? body : JSON.stringify(body));
}

/** An OpenAI-compatible server that gives the queued replies in order, one a request, then `DEFAULT_REPLY`. */
export class ScriptedModel {
  /** The chat requests so far, but for those refused for their key. */
  readonly requests: ModelRequest[] = [];
  private readonly queue: ((response: ServerResponse) => void)[] = [];
  private apiKey?: string;
  private readonly server = createServer((request, response) => {
    this.route(request, response).catch((error: unknown) => respond(response, 400, errorBody(String(error))));
  });

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await once(model.server.listen(0, "127.0.0.1"), "listening");
    return model;
  }

  get baseUrl(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  /** From now on, a request without this bearer token gets 401. */
  requireApiKey(key: string): void {
    this.apiKey = key;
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

  toolCall(name: string, args: unknown): this {
    return this.toolCalls([{ name, arguments: args }]);
  }

  toolCalls(calls: ToolCall[]): this {
    const reply = this.held();
    for (const call of calls) reply.callTool(call);
    reply.finish();
    return this;
  }

  /** Queues an HTTP error. An object is sent as JSON, a string as it is. */
  error(status: number, body: object | string = errorBody("Scripted failure."), headers?: OutgoingHttpHeaders): this {
    this.queue.push((response) => respond(response, status, body, headers));
    return this;
  }

  /** Queues an answer that stays open until the test finishes or cuts it. */
  held(): StreamedReply {
    const reply = new StreamedReply();
    this.queue.push((response) => reply.answer(response));
    return reply;
  }

  /** Waits for a chat request. The first has index 0. */
  async request(index = 0): Promise<ModelRequest> {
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
    if (this.apiKey !== undefined && request.headers.authorization !== `Bearer ${this.apiKey}`) {
      respond(response, 401, errorBody("Incorrect API key provided."));
    } else if (route === "GET /v1/models") {
      respond(response, 200, { object: "list", data: MODEL_NAMES.map((id) => ({ id, object: "model" })) });
    } else if (route === "POST /v1/chat/completions") {
      this.requests.push(new ModelRequest((await json(request)) as ChatCompletionBody, request.headers));
      if (this.queue.length === 0) this.text(DEFAULT_REPLY);
      this.queue.shift()?.(response);
    } else {
      respond(response, 404, errorBody(`There is no ${route}.`));
    }
  }
}
