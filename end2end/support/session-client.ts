import { once } from "node:events";
import { expect } from "@playwright/test";
import { WebSocket } from "ws";
import type { App } from "./app";

/** A frame from the server. */
export interface Frame {
  type: string;
  [field: string]: unknown;
}

export interface Settled extends Frame {
  status: string;
  receipt: {
    skills: { id: string; use: string; tokens: number; delivery?: string }[];
    usage?: { inputTokens: number; outputTokens: number };
    delegated?: boolean;
  };
}

/** A session driven through REST and the socket, with no page. */
export class SessionClient {
  /** What has come since the client joined. */
  readonly frames: Frame[] = [];
  private readonly taken = new Set<Frame>();
  private socket!: WebSocket;

  private constructor(
    private readonly app: App,
    readonly id: string,
  ) {}

  static async create(app: App, body: object = {}): Promise<SessionClient> {
    const { sessionId } = await app.api<{ sessionId: string }>("POST", "/api/sessions", body);
    const client = new SessionClient(app, sessionId);
    await client.join();
    return client;
  }

  /** Opens the socket, which is needed again after a restart. It closes with the server. */
  async join(): Promise<void> {
    const headers = { authorization: `Bearer ${this.app.token}` };
    this.socket = new WebSocket(`ws://127.0.0.1:${this.app.port}/ws`, { headers });
    this.socket.on("message", (data: Buffer) => this.frames.push(JSON.parse(data.toString()) as Frame));
    // Killing the server may reset the connection.
    this.socket.on("error", () => this.socket.terminate());
    await once(this.socket, "open");
    const afterSeq = Math.max(0, ...this.frames.map((frame) => Number(frame.seq ?? 0)));
    this.post({ type: "hello", protocolVersion: 1, afterSeq });
    await this.next("session_ready");
  }

  /** Starts a turn. `fields` are those of `text_input`. */
  async send(text: string, fields: object = {}): Promise<void> {
    await this.app.api("POST", `/api/sessions/${this.id}/messages`, { text, ...fields });
  }

  /** Runs a turn to its end. */
  async ask(text: string, fields: object = {}): Promise<Settled> {
    await this.send(text, fields);
    return this.settled();
  }

  async setAttributes(change: object): Promise<void> {
    await this.app.api("PATCH", `/api/sessions/${this.id}/attributes`, change);
  }

  /** Answers the next approval, and gives its request. */
  async decide(decision: "once" | "session" | "deny"): Promise<Frame> {
    const request = await this.next("approval_request");
    this.post({ type: "approval_response", callId: request.callId, decision });
    return request;
  }

  stop(): void {
    this.post({ type: "control", action: "cancel" });
  }

  async settled(): Promise<Settled> {
    return (await this.next("turn_settled")) as Settled;
  }

  /** Waits for the first frame of this type that no earlier call gave. */
  async next(type: string): Promise<Frame> {
    const find = (): Frame | undefined => this.all(type).find((frame) => !this.taken.has(frame));
    await expect.poll(() => find() ?? this.frames, `a ${type} frame comes`).toMatchObject({ type });
    const frame = find()!;
    this.taken.add(frame);
    return frame;
  }

  all(type: string): Frame[] {
    return this.frames.filter((frame) => frame.type === type);
  }

  private post(frame: Frame): void {
    this.socket.send(JSON.stringify({ sessionId: this.id, ...frame }));
  }
}
