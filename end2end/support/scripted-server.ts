import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { expect } from "@playwright/test";
import type { HeldStream } from "./held-stream";

export const DEFAULT_REPLY = "This is the scripted answer.";

export function respond(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

export function fail(response: ServerResponse, status: number, message: string): void {
  respond(response, status, { error: { message } });
}

/** A model server that gives the queued replies in order, one a request, then `DEFAULT_REPLY`. */
export abstract class ScriptedServer<Request, Reply extends HeldStream> {
  /** The chat requests so far, but for those that were refused. */
  readonly requests: Request[] = [];
  private readonly queue: ((response: ServerResponse) => void)[] = [];
  private readonly server = createServer((request, response) => {
    this.route(request, response).catch((error: unknown) => fail(response, 400, String(error)));
  });

  static async start<Server extends ScriptedServer<unknown, HeldStream>>(this: new () => Server): Promise<Server> {
    const model = new this();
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

  /** Queues an HTTP error. */
  error(status: number, body: object): this {
    this.queue.push((response) => respond(response, status, body));
    return this;
  }

  /** Queues an answer that stays open until the test finishes it. */
  held(): Reply {
    const reply = this.newReply();
    this.queue.push((response) => reply.answer(response));
    return reply;
  }

  /** Waits for a chat request. The first has index 0. */
  async request(index = 0): Promise<Request> {
    await expect.poll(() => this.requests.length, `the model gets request ${index}`).toBeGreaterThan(index);
    return this.requests[index]!;
  }

  async stop(): Promise<void> {
    const closed = once(this.server.close(), "close");
    this.server.closeAllConnections();
    await closed;
  }

  protected abstract newReply(): Reply;
  protected abstract route(request: IncomingMessage, response: ServerResponse): Promise<void>;

  protected answer(request: Request, response: ServerResponse): void {
    this.requests.push(request);
    if (this.queue.length === 0) this.text(DEFAULT_REPLY);
    this.queue.shift()?.(response);
  }
}
