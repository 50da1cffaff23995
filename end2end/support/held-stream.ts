import type { ServerResponse } from "node:http";
import { expect } from "@playwright/test";

/** One streamed answer, in whatever format. What is sent before its request arrives waits for it. */
export abstract class HeldStream {
  private response?: ServerResponse;
  private readonly waiting: ((response: ServerResponse) => void)[] = [];

  abstract send(text: string): this;
  abstract think(text: string): this;
  abstract finish(): void;

  /** Waits until this answer has been asked for. */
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

  protected whenRequested(step: (response: ServerResponse) => void): void {
    if (this.response) step(this.response);
    else this.waiting.push(step);
  }
}
