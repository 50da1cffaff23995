import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

/** The size that the hub gives for every model's weights. */
const WEIGHTS_BYTES = 269_060_552;
/** One request gets this many chunks of the weights, spaced out so that progress shows, and then silence. */
const CHUNKS = 10;
const CHUNK_BYTES = 3_000_000;
const CHUNK_GAP_MS = 100;

/** A stand-in for Hugging Face whose downloads never finish, so that a test can watch one. */
export class StallingHub {
  /** Each request's path, and its `Range` header if it has one. */
  readonly requests: { path: string; range?: string }[] = [];
  /** Requests whose path holds this get 403. */
  refuses?: string;
  private readonly server = createServer((request, response) => this.answer(request, response));

  static async start(): Promise<StallingHub> {
    const hub = new StallingHub();
    await once(hub.server.listen(0, "127.0.0.1"), "listening");
    return hub;
  }

  /** Points Skilldock here, and has it wait out the silence. */
  get env(): Record<string, string> {
    const { port } = this.server.address() as AddressInfo;
    return { HF_ENDPOINT: `http://127.0.0.1:${port}`, HF_HUB_DOWNLOAD_TIMEOUT: "600" };
  }

  async stop(): Promise<void> {
    const closed = once(this.server.close(), "close");
    this.server.closeAllConnections();
    await closed;
  }

  private answer({ url: path = "", headers: { range } }: IncomingMessage, response: ServerResponse): void {
    this.requests.push({ path, range });
    if (this.refuses !== undefined && path.includes(this.refuses)) {
      response.writeHead(403).end();
    } else if (path.endsWith(".safetensors")) {
      const start = Number(/^bytes=(\d+)-/.exec(range ?? "")?.[1] ?? 0);
      response.writeHead(range ? 206 : 200, {
        etag: '"weights"',
        "content-length": WEIGHTS_BYTES - start,
        ...(range && { "content-range": `bytes ${start}-${WEIGHTS_BYTES - 1}/${WEIGHTS_BYTES}` }),
      });
      let sent = 0;
      const timer = setInterval(() => {
        response.write(Buffer.alloc(CHUNK_BYTES));
        if (++sent === CHUNKS) clearInterval(timer);
      }, CHUNK_GAP_MS);
      response.once("close", () => clearInterval(timer));
    } else {
      response.writeHead(200, { etag: '"small"', "content-length": 2 }).end("{}");
    }
  }
}

/** The variables through which a download reaches the real hub from this machine. */
export function hubEnvironment(): Record<string, string> {
  const isPassedOn = (name: string): boolean => /^(HF_|SSL_)|_proxy$/i.test(name);
  // These would bring in a model that is already on the machine.
  const isCache = (name: string): boolean => /^HF_(HOME|HUB_CACHE)$/.test(name);
  const variables = Object.entries(process.env).filter(([name]) => isPassedOn(name) && !isCache(name));
  return Object.fromEntries(variables) as Record<string, string>;
}

/** Why the smallest model cannot be had from here, as found without Skilldock. Nothing if it can. */
export async function whyHubIsOutOfReach(): Promise<string | undefined> {
  if (/^(1|on|yes|true)$/i.test(process.env.HF_HUB_OFFLINE ?? "")) return "HF_HUB_OFFLINE is set";
  const hub = process.env.HF_ENDPOINT || "https://huggingface.co";
  const url = `${hub}/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main/model.safetensors`;
  try {
    const { ok, status } = await fetch(url, { method: "HEAD", signal: AbortSignal.timeout(30_000) });
    return ok ? undefined : `${url} answered ${status}`;
  } catch (error) {
    return `${url} could not be reached: ${String((error as Error).cause ?? error)}`;
  }
}
