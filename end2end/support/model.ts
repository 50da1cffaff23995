import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { StreamedReply, type ToolCall } from "./model-reply";
import { ModelRequest, type ChatCompletionBody } from "./model-request";
import { fail, respond, ScriptedServer } from "./scripted-server";

export const MODEL_NAMES = ["test-model", "other-model"];

/** A scripted OpenAI-compatible server. */
export class ScriptedModel extends ScriptedServer<ModelRequest, StreamedReply> {
  /** What it answers when it is asked for its models. */
  listed = MODEL_NAMES;
  /** Scripts each reply as its request comes, for requests in no fixed order. */
  rule?: (request: ModelRequest) => void;
  private apiKey?: string;

  /** From now on, a request without this bearer token gets 401. Given none, any request passes. */
  requireApiKey(key: string | undefined): void {
    this.apiKey = key;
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

  protected newReply(): StreamedReply {
    return new StreamedReply();
  }

  protected async route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const route = `${request.method} ${request.url}`;
    if (this.apiKey !== undefined && request.headers.authorization !== `Bearer ${this.apiKey}`) {
      fail(response, 401, "Incorrect API key provided.");
    } else if (route === "GET /v1/models") {
      respond(response, 200, { object: "list", data: this.listed.map((id) => ({ id, object: "model" })) });
    } else if (route === "POST /v1/chat/completions") {
      const received = new ModelRequest((await json(request)) as ChatCompletionBody, request.headers);
      this.rule?.(received);
      this.answer(received, response);
    } else {
      fail(response, 404, `There is no ${route}.`);
    }
  }
}
