import type { IncomingHttpHeaders } from "node:http";

interface WireMessage {
  role: string;
  content?: string | { text?: string }[] | null;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

export interface ChatCompletionBody {
  model: string;
  messages: WireMessage[];
  tools?: { function: { name: string } }[];
  [field: string]: unknown;
}

/** A message as sent, with its content always as text. */
export type Message = Omit<WireMessage, "content"> & { content: string };

function withTextContent({ content, ...rest }: WireMessage): Message {
  return {
    ...rest,
    content: Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? ""),
  };
}

const isSystem = ({ role }: Message): boolean => role === "system" || role === "developer";

/** One chat request, as the model server received it. */
export class ModelRequest {
  readonly model: string;
  /** Empty when there is none. */
  readonly systemPrompt: string;
  /** The conversation, without the system prompt. */
  readonly messages: Message[];
  readonly toolNames: string[];

  constructor(
    readonly body: ChatCompletionBody,
    readonly headers: IncomingHttpHeaders,
  ) {
    const messages = body.messages.map(withTextContent);
    this.model = body.model;
    this.systemPrompt = messages
      .filter(isSystem)
      .map(({ content }) => content)
      .join("\n");
    this.messages = messages.filter((message) => !isSystem(message));
    this.toolNames = (body.tools ?? []).map((tool) => tool.function.name);
  }

  get userTexts(): string[] {
    return this.textsOf("user");
  }

  get toolResults(): string[] {
    return this.textsOf("tool");
  }

  private textsOf(role: string): string[] {
    return this.messages.filter((message) => message.role === role).map(({ content }) => content);
  }
}
