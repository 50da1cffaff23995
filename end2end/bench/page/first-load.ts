import type { Page } from "@playwright/test";
import { createSession, Listener } from "../client";
import { atMost, kb, type Measure } from "../report";
import { withApp } from "../setup";
import { openChat, withPage } from "./browser";

const LIMIT_BYTES = 650_000;

/** Headers, bodies as they were sent, and the socket's frames. */
async function bytesToLoad(page: Page, address: string): Promise<number> {
  const session = await page.context().newCDPSession(page);
  let bytes = 0;
  session.on("Network.loadingFinished", ({ encodedDataLength }) => (bytes += encodedDataLength));
  session.on("Network.requestWillBeSent", ({ redirectResponse }) => {
    bytes += redirectResponse?.encodedDataLength ?? 0;
  });
  session.on("Network.webSocketFrameReceived", ({ response }) => (bytes += Buffer.byteLength(response.payloadData)));
  await session.send("Network.enable");
  await openChat(page, address);
  await page.waitForLoadState("networkidle");
  await session.detach();
  return bytes;
}

export const firstLoad: Measure = {
  name: "first-load",
  title: "First load, over the wire",
  run: () =>
    withApp({}, (app) =>
      withPage(async (page) => {
        const [first, second] = [await bytesToLoad(page, app.link), await bytesToLoad(page, app.origin)];
        const sessionId = await createSession(app);
        await (await Listener.join(app, sessionId)).ask("Hello");
        const withTurns = await bytesToLoad(page, `${app.origin}/chat/${sessionId}`);
        return {
          rows: [
            atMost("First load, with an empty cache", first, LIMIT_BYTES, kb),
            { what: "Second load", figure: kb(second) },
            { what: "Then the first chat that has messages", figure: kb(withTurns) },
          ],
        };
      }),
    ),
};
