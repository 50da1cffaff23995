// A model server whose every token is the time at which it was written. It speaks HTTP over bare sockets, since
// node:http would make it, and not Skilldock, the first to run out of processor.

import { once } from "node:events";
import { createServer, type AddressInfo, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const TOKENS_A_SECOND = 50;
const GAP_MS = 1000 / TOKENS_A_SECOND;
const STAMP = /<(\d+\.\d+)>/g;

const head = (type: string): string => `HTTP/1.1 200 OK\r\ncontent-type: ${type}\r\nconnection: close\r\n\r\n`;
const event = (choice: string): string =>
  `data: {"object":"chat.completion.chunk","choices":[{"index":0,${choice}}]}\n\n`;

/** Adds the age of each token in `data` to `delays`. */
export function noteDelays(data: Buffer, delays: number[]): void {
  const now = performance.now();
  for (const [, stamp] of data.toString("latin1").matchAll(STAMP)) delays.push(now - Number(stamp));
}

export class TokenModel {
  /** The answers that have been asked for. */
  readonly streams: Socket[] = [];
  private readonly server = createServer({ noDelay: true }, (socket) => {
    socket.on("error", () => socket.destroy());
    socket.once("data", (request: Buffer) => {
      if (request.toString("latin1").startsWith("GET"))
        return void socket.end(`${head("application/json")}{"data":[]}`);
      socket.write(head("text/event-stream"));
      this.streams.push(socket);
    });
  });

  static async start(): Promise<TokenModel> {
    const model = new TokenModel();
    await once(model.server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
    return model;
  }

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  /** Writes to every stream at its own even pace, and gives the number of tokens in all. */
  async stream(seconds: number): Promise<number> {
    const total = seconds * TOKENS_A_SECOND * this.streams.length;
    const started = performance.now();
    for (let written = 0; written < total;) {
      await sleep(1);
      const due = Math.min(total, ((performance.now() - started) / GAP_MS) * this.streams.length);
      for (; written < due; written++) {
        const token = `"delta":{"content":"<${performance.now().toFixed(2)}> "}`;
        this.streams[written % this.streams.length]!.write(event(token));
      }
    }
    return total;
  }

  stop(): void {
    this.server.close();
    for (const socket of this.streams) socket.destroy();
  }
}
