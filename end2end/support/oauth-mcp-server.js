// Runs the official SDK's example server with `--oauth`, on loopback alone and with the refresh that it lacks.
import { randomUUID } from "node:crypto";
import { Server } from "node:http";
import { Server as NetServer } from "node:net";
import { DemoInMemoryAuthProvider } from "@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js";

Reflect.set(
  Server.prototype,
  "listen",
  /** @this {Server} @param {number | string} port @param {() => void} done */
  function (port, done) {
    return NetServer.prototype.listen.call(this, { port: Number(port), host: "localhost" }, done);
  },
);

const provider = DemoInMemoryAuthProvider.prototype;
const exchange = Reflect.get(provider, "exchangeAuthorizationCode");

// The first token is already out of date, so the server can be used only after a refresh.
provider.exchangeAuthorizationCode = async function (/** @type {Parameters<typeof exchange>} */ ...given) {
  const tokens = await exchange.apply(this, given);
  /** @type {Map<string, unknown>} */
  const issued = Reflect.get(this, "tokens");
  const [grant, refreshToken] = [issued.get(tokens.access_token), randomUUID()];
  issued.delete(tokens.access_token);
  provider.exchangeRefreshToken = (_client, token) => {
    if (token !== refreshToken) return Promise.reject(new Error("Unknown refresh token"));
    const renewed = randomUUID();
    issued.set(renewed, grant);
    return Promise.resolve({ ...tokens, access_token: renewed });
  };
  return { ...tokens, expires_in: 0, refresh_token: refreshToken };
};

await import("@modelcontextprotocol/sdk/examples/server/simpleStreamableHttp.js");
