import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { expect } from "@playwright/test";

export interface ToolCall {
  name: string;
  arguments: unknown;
}

export const USAGE = { prompt_tokens: 120, completion_tokens: 30, total_tokens: 150 };

/** One streamed answer. What is sent before its request arrives waits for it. */
export class StreamedReply {
  private response?: ServerResponse;
  private readonly waiting: ((response: ServerResponse) => void)[] = [];
  private toolCallCount = 0;

  send(text: string): this {
    return this.delta({ content: text });
  }

  think(text: string): this {
    return this.delta({ reasoning_content: text });
  }

  callTool(call: ToolCall): this {
    const index = this.toolCallCount++;
    const opening = {
      index,
      id: `call_${randomUUID()}`,
      type: "function",
      function: { name: call.name, arguments: "" },
    };
    this.delta({ tool_calls: [opening] });
    return this.delta({ tool_calls: [{ index, function: { arguments: JSON.stringify(call.arguments) } }] });
  }

  finish(reason: string = this.toolCallCount > 0 ? "tool_calls" : "stop"): void {
    this.chunk({ choices: [{ index: 0, delta: {}, finish_reason: reason }] });
    this.chunk({ choices: [], usage: USAGE });
    this.whenRequested((response) => response.end("data: [DONE]\n\n"));
  }

  /** Drops the connection in mid-answer, once what was sent has left. */
  cut(): void {
    this.whenRequested((response) => response.write(":\n\n", () => response.destroy()));
  }

  /** Waits until Skilldock has asked for this answer. */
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

  private delta(delta: object): this {
    this.chunk({ choices: [{ index: 0, delta, finish_reason: null }] });
    return this;
  }

  private chunk(fields: object): void {
    const chunk = { id: "chatcmpl-scripted", object: "chat.completion.chunk", ...fields };
    this.whenRequested((response) => response.write(`data: ${JSON.stringify(chunk)}\n\n`));
  }

  private whenRequested(step: (response: ServerResponse) => void): void {
    if (this.response) step(this.response);
    else this.waiting.push(step);
  }
}
