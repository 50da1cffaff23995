// Resident memory, once a browser has loaded the page and the server has gone quiet.

import { chromium, type Browser } from "@playwright/test";
import { launchOptions } from "../support/chromium";
import { hasPeer, newPeerHome, PEER, peerNotes, withPeer } from "./peer";
import { atMost, count, growth, kb, mb, type Measure, type Row } from "./report";
import { withApp } from "./setup";
import { idleMemory, type Memory } from "./usage";

/** The peer's page is not ours to vouch for. */
const LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";

/** Loads a page with an empty cache, closes it, and gives the bytes that came over the wire. */
async function visit(browser: Browser, url: string, sign: string): Promise<number> {
  const page = await browser.newPage();
  const devtools = await page.context().newCDPSession(page);
  let bytes = 0;
  devtools.on("Network.loadingFinished", ({ encodedDataLength }) => (bytes += encodedDataLength));
  await devtools.send("Network.enable");
  await page.goto(url);
  await page.locator(sign).first().waitFor({ state: "attached" });
  await page.waitForLoadState("networkidle");
  await page.close();
  return bytes;
}

function ourMemory(browser: Browser, skills: number): Promise<Memory> {
  return withApp({ skills }, async (app) => {
    await visit(browser, app.link, "textarea");
    // What opening the dropdown costs the server.
    const listed = (await app.api<{ skills: unknown[] }>("GET", "/api/skills")).skills.length;
    if (listed < skills) throw new Error(`Of ${skills} skills, the server listed ${listed}.`);
    return idleMemory(app.pid);
  });
}

function withFilePart(row: Row, { fileBacked }: Memory): Row {
  return { ...row, figure: `${row.figure}, of which ${mb(fileBacked)} is file-backed` };
}

function peerRows(browser: Browser): Promise<Row[]> {
  return withPeer(newPeerHome(), async ({ pid, url }) => {
    const bytes = await visit(browser, url, "body");
    const memory = await idleMemory(pid);
    return [
      withFilePart({ what: PEER, figure: mb(memory.resident) }, memory),
      { what: "Its first load, over the wire", figure: kb(bytes) },
    ];
  });
}

export const memory: Measure = {
  name: "memory",
  title: "Idle memory",
  async run() {
    const browser = await chromium.launch({ ...launchOptions, args: [...(launchOptions.args ?? []), LOOPBACK_ONLY] });
    try {
      const none = await ourMemory(browser, 0);
      const many = await ourMemory(browser, 10_000);
      const most = await ourMemory(browser, 100_000);
      const rows = [
        withFilePart(atMost("No skills", none.resident, 30e6, mb), none),
        withFilePart(atMost(`${count(10_000)} skills`, many.resident, 80e6, mb), many),
        withFilePart(growth(`${count(100_000)} skills`, many.resident, most.resident, mb), most),
        ...(hasPeer ? await peerRows(browser) : []),
      ];
      return { rows, notes: peerNotes };
    } finally {
      await browser.close();
    }
  },
};
