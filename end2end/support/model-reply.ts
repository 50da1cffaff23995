import { randomUUID } from "node:crypto";
import { HeldStream } from "./held-stream";

export interface ToolCall {
  name: string;
  arguments: unknown;
}

const USAGE = { prompt_tokens: 120, completion_tokens: 30, total_tokens: 150 };

/** One streamed answer of the Chat Completions API. */
export class StreamedReply extends HeldStream {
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

  finish(): void {
    const reason = this.toolCallCount > 0 ? "tool_calls" : "stop";
    this.chunk({ choices: [{ index: 0, delta: {}, finish_reason: reason }] });
    this.chunk({ choices: [], usage: USAGE });
    this.whenRequested((response) => response.end("data: [DONE]\n\n"));
  }

  private delta(delta: object): this {
    this.chunk({ choices: [{ index: 0, delta, finish_reason: null }] });
    return this;
  }

  private chunk(fields: object): void {
    const chunk = { id: "chatcmpl-scripted", object: "chat.completion.chunk", ...fields };
    this.whenRequested((response) => response.write(`data: ${JSON.stringify(chunk)}\n\n`));
  }
}
