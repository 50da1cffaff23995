// From starting the program until the signed-in chat page's HTML is here.

import { fetchPage } from "./client";
import { hasPeer, newPeerHome, PEER, peerNotes, withPeer } from "./peer";
import { atMost, count, growth, ms, type Measure, type Row } from "./report";
import { median, repeat, timed } from "./samples";
import { startOptions, withStoppedApp, type Setup } from "./setup";

const TARGET_MS = 100;
const RUNS = 11;
/** For the starts that take seconds. */
const SLOW_RUNS = 3;

/** A first start, and a second on the data folder that it left. */
interface Starts {
  fresh: number;
  used: number;
}

function ourStarts(setup: Setup): Promise<Starts> {
  const options = startOptions(setup);
  return withStoppedApp(setup, async (app) => {
    const fresh = await timed(() => app.start(options).then(() => fetchPage(app, "/")));
    await app.kill();
    return { fresh, used: await timed(() => app.restart().then(() => fetchPage(app, "/"))) };
  });
}

async function peerStarts(): Promise<Starts> {
  const home = newPeerHome();
  const start = (): Promise<number> => withPeer(home, (run) => Promise.resolve(run.firstPageMs));
  return { fresh: await start(), used: await start() };
}

async function medians(runs: number, take: () => Promise<Starts>): Promise<Starts> {
  const samples = await repeat(runs, take);
  return { fresh: median(samples.map((starts) => starts.fresh)), used: median(samples.map((starts) => starts.used)) };
}

async function besidePeer(ours: Starts): Promise<Row[]> {
  const theirs = await medians(SLOW_RUNS, peerStarts);
  const percent = (value: number): string => `${value.toFixed(1)}%`;
  const share = 100 * Math.max(ours.fresh / theirs.fresh, ours.used / theirs.used);
  return [
    { what: `${PEER}, new and used data folder`, figure: `${ms(theirs.fresh)} and ${ms(theirs.used)}` },
    atMost("Our share of its time, the worse of the two", share, 10, percent),
  ];
}

export const start: Measure = {
  name: "start",
  title: "Start to first page",
  async run() {
    const few = await medians(RUNS, () => ourStarts({}));
    const rows = [
      atMost("New data folder", few.fresh, TARGET_MS, ms),
      atMost("Used data folder", few.used, TARGET_MS, ms),
      ...(hasPeer ? await besidePeer(few) : []),
    ];
    const many = await medians(RUNS, () => ourStarts({ skills: 10_000 }));
    const most = await medians(SLOW_RUNS, () => ourStarts({ skills: 100_000 }));
    rows.push(
      atMost(`Used data folder, ${count(10_000)} skills`, many.used, TARGET_MS, ms),
      growth(`Used data folder, ${count(100_000)} skills`, many.used, most.used, ms),
    );
    return { rows, notes: peerNotes };
  },
};
