// Clients that wake on each answer. The tests' own poll, which would hide what is measured here.

import { once } from "node:events";
import { WebSocket } from "ws";
import type { App } from "../support/app";
import type { Frame } from "../support/session-client";
import { WAIT_MS } from "../support/timeouts";

/** Gives the HTML of a page, as the server renders it for a browser that has signed in. */
export async function fetchPage(app: App, route: string): Promise<string> {
  const headers = { authorization: `Bearer ${app.token}`, accept: "text/html" };
  const page = await fetch(app.origin + route, { headers });
  const html = await page.text();
  if (!page.ok || !html.includes("<textarea")) throw new Error(`${route} gave no chat page: ${page.status}.`);
  return html;
}

export async function createSession(app: App): Promise<string> {
  return (await app.api<{ sessionId: string }>("POST", "/api/sessions", {})).sessionId;
}

/** A socket in one session, past its history. */
export class Listener {
  private constructor(
    readonly socket: WebSocket,
    private readonly sessionId: string,
  ) {}

  static async join(app: App, sessionId: string): Promise<Listener> {
    const { lastSeq } = await app.api<{ lastSeq: number }>("GET", `/api/sessions/${sessionId}`);
    const socket = new WebSocket(`ws://127.0.0.1:${app.port}/ws`, {
      headers: { authorization: `Bearer ${app.token}` },
    });
    // Killing the server may reset the connection.
    socket.on("error", () => socket.terminate());
    await once(socket, "open");
    const listener = new Listener(socket, sessionId);
    listener.post({ type: "hello", protocolVersion: 1, afterSeq: lastSeq });
    await listener.next("session_ready");
    return listener;
  }

  /** The first frame of this type from now on. */
  next(type: string): Promise<Frame> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`No ${type} came in ${WAIT_MS} ms.`)), WAIT_MS).unref();
      const read = (data: Buffer): void => {
        const frame = JSON.parse(data.toString()) as Frame;
        if (frame.type !== type && frame.type !== "error") return;
        clearTimeout(timer);
        this.socket.off("message", read);
        if (frame.type === type) resolve(frame);
        else reject(new Error(`The server answered: ${String(frame.message)}`));
      };
      this.socket.on("message", read);
    });
  }

  /** Runs a turn to its end. */
  async ask(text: string, more: object = {}): Promise<void> {
    this.post({ type: "text_input", text, ...more });
    await this.next("turn_settled");
  }

  post(frame: Frame): void {
    this.socket.send(JSON.stringify({ sessionId: this.sessionId, ...frame }));
  }
}
