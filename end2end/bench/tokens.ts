// From the model writing a token until a client has it. The model and the clients share one process, and so a clock.

import { once } from "node:events";
import { connect } from "node:net";
import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { WAIT_MS } from "../support/timeouts";
import { createSession, Listener } from "./client";
import { atMost, count, ms, type Measure } from "./report";
import { median, percentile, repeat } from "./samples";
import { withApp } from "./setup";
import { noteDelays, TokenModel } from "./token-model";
import { cpuMs } from "./usage";

const TARGET_MS = 20;
const CLIENTS_A_SESSION = 2;
const LOADS = [100, 150, 200, 300, 400, 600, 800, 1200, 1600];
const SECONDS = 8;
const SATURATED = 0.8;
const DIRECT_SECONDS = 3;

interface Streamed {
  delays: number[];
  /** The share of the time in which this process was at work. */
  generatorBusy: number;
}

interface Load extends Streamed {
  sessions: number;
  serverBusy: number;
  direct: number[];
}

async function until(what: string, holds: () => boolean): Promise<void> {
  const deadline = performance.now() + WAIT_MS;
  while (!holds()) {
    if (performance.now() > deadline) throw new Error(`Waited ${WAIT_MS} ms for ${what}.`);
    await sleep(10);
  }
}

async function withModel<Result>(use: (model: TokenModel) => Promise<Result>): Promise<Result> {
  const model = await TokenModel.start();
  return use(model).finally(() => model.stop());
}

/** Streams until each of the `readers` of a stream has put every token's delay into `delays`. */
async function stream(model: TokenModel, seconds: number, readers: number, delays: number[]): Promise<Streamed> {
  const before = performance.eventLoopUtilization();
  const tokens = await model.stream(seconds);
  const generatorBusy = performance.eventLoopUtilization(before).utilization;
  await until("every token to reach every client", () => delays.length === tokens * readers);
  return { delays, generatorBusy };
}

function readDirectly(sessions: number): Promise<Streamed> {
  return withModel(async (model) => {
    const delays: number[] = [];
    await repeat(sessions, async () => {
      const socket = connect(model.port, "127.0.0.1").on("data", (data: Buffer) => noteDelays(data, delays));
      socket.write("POST /v1/chat/completions HTTP/1.1\r\n\r\n");
      await once(socket, "data");
    });
    return stream(model, DIRECT_SECONDS, 1, delays);
  });
}

function readThroughServer(sessions: number): Promise<Streamed & { serverBusy: number }> {
  return withModel((model) =>
    withApp({ modelUrl: `http://127.0.0.1:${model.port}/v1` }, async (app) => {
      const delays: number[] = [];
      await repeat(sessions, async () => {
        const sessionId = await createSession(app);
        const clients = await repeat(CLIENTS_A_SESSION, () => Listener.join(app, sessionId));
        for (const { socket } of clients) socket.on("message", (data: Buffer) => noteDelays(data, delays));
        clients[0]!.post({ type: "text_input", text: "Count the time." });
        await clients[0]!.next("request_sent");
      });
      await until("every session to ask the model", () => model.streams.length === sessions);
      const [cpuBefore, started] = [cpuMs(app.pid), performance.now()];
      const streamed = await stream(model, SECONDS, CLIENTS_A_SESSION, delays);
      return { ...streamed, serverBusy: (cpuMs(app.pid) - cpuBefore) / (performance.now() - started) };
    }),
  );
}

const slowest = (delays: number[]): number => percentile(delays, 99);
const holds = (load: Load): boolean => slowest(load.delays) <= TARGET_MS;

function cells({ sessions, delays, direct, serverBusy, generatorBusy }: Load): string[] {
  const busy = [serverBusy, generatorBusy].map((share) => `${count(share * 100)}%`);
  return [count(sessions), ms(median(delays)), ms(slowest(delays)), ms(slowest(direct)), ...busy];
}

export const tokens: Measure = {
  name: "tokens",
  title: "Delay added to a token",
  async run() {
    const loads: Load[] = [];
    for (const sessions of LOADS) {
      const direct = (await readDirectly(sessions)).delays;
      loads.push({ sessions, direct, ...(await readThroughServer(sessions)) });
      if (!loads.every(holds)) break;
    }
    const [first, last] = [loads[0]!, loads.at(-1)!];
    const columns = ["Sessions", "Median", "99%", "99%, read directly", "Server's share of a core", "Generator's"];
    return {
      rows: [
        atMost(`99% within, ${first.sessions} sessions`, slowest(first.delays), TARGET_MS, ms),
        {
          what: `The first load at which that passes ${TARGET_MS} ms`,
          figure: `${holds(last) ? "Above " : ""}${count(last.sessions)} sessions`,
        },
      ],
      tables: [{ columns, rows: loads.map(cells) }],
      notes:
        last.generatorBusy > SATURATED
          ? ["At the last load the generator was near its own limit, so the server alone may bear more."]
          : [],
    };
  },
};
