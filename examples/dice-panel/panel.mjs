// A custom panel for Skilldock. Start it with `node panel.mjs [PORT]`; port 0 takes any free one.

import { randomInt } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const KEPT_ROLLS = 20;

/** @type {object} */
const manifest = JSON.parse(readFileSync(new URL("manifest.json", import.meta.url), "utf8"));
/** @type {{ sides: number, value: number }[]} The latest first. */
let rolls = [];

/** @returns {object} What the dock shows. */
function content() {
  return {
    type: "list",
    items: rolls.map(({ sides, value }) => ({ text: String(value), detail: `d${sides}` })),
    emptyText: "No rolls yet.",
    actions: [{ label: "Roll", intentName: "roll" }],
  };
}

/**
 * @param {import("node:http").IncomingMessage} request
 * @returns {Promise<[status: number, body: object]>}
 */
async function answer(request) {
  switch (`${request.method} ${request.url}`) {
    case "GET /manifest":
      return [200, { ...manifest, endpoint: address() }];
    case "POST /show_rolls":
      return [200, { message: `Rolls kept: ${rolls.length}.`, viewPanelContent: content() }];
    case "POST /roll": {
      // Skilldock has checked the params against the manifest's schema.
      const { params } = /** @type {{ sessionId: string, params: { sides?: number } }} */ (await json(request));
      const { sides = 6 } = params;
      const value = randomInt(1, sides + 1);
      rolls = [{ sides, value }, ...rolls].slice(0, KEPT_ROLLS);
      return [200, { message: `The d${sides} shows ${value}.`, viewPanelContent: content() }];
    }
    default:
      return [404, { message: `There is no ${request.method} ${request.url}.` }];
  }
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request).catch((error) => /** @type {const} */ ([400, { message: `${error}` }]));
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
});

/** @returns {string} */
function address() {
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
}

server.listen(Number(process.argv[2] ?? 7411), "127.0.0.1", () => console.log(`Dice listens on ${address()}`));
