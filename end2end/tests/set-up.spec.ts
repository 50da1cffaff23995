import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import path from "node:path";
import { button, checkAccessibility, expect, test } from "../support";

async function freePort(): Promise<string> {
  const server = createServer().listen(0, "localhost");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return String(port);
}

const withServer = test.extend<{ address: string }>({
  address: async ({}, use) => {
    const env = { MCP_PORT: await freePort(), MCP_AUTH_PORT: await freePort() };
    const script = path.join(import.meta.dirname, "../support/oauth-mcp-server.js");
    const server = spawn(process.execPath, [script, "--oauth", "--oauth-strict"], { env });
    let output = "";
    for (const stream of [server.stdout, server.stderr])
      stream.on("data", (chunk: Buffer) => (output += String(chunk)));
    await expect.poll(() => output).toContain("MCP Streamable HTTP Server listening");
    await use(`http://localhost:${env.MCP_PORT}/mcp`);
    server.kill("SIGKILL");
  },
});

withServer(
  "a pasted server is signed in to, used, and switched off",
  async ({ address, app, chat, model, page }, info) => {
    await chat.open();
    const sessionId = chat.sessionId;
    await page.getByRole("link", { name: "Settings", exact: true }).click();
    await button(page, "Add server").click();
    await page.getByLabel("Its entry").fill(`"demo": { "serverUrl": "${address}" }, "lost": { "command": "no-such" }`);
    await button(page, "Add and test").click();
    const row = (name: string) => page.getByRole("listitem").filter({ has: page.getByRole("heading", { name }) });
    await expect(row("lost")).toContainText("Last error: the command “no-such” was not found.");
    await button(row("lost"), "Switch off").click();
    await button(row("demo"), "Sign in").click();
    await expect(row("demo")).toContainText(/Connected.*\d tools, about [\d.k,]+ tokens/);
    await checkAccessibility(page);
    await page.screenshot({ path: info.outputPath("servers.png") });
    const secrets = path.join(app.dataDir, "secrets");
    expect(readdirSync(secrets).map((name) => statSync(path.join(secrets, name)).mode & 0o777)).toEqual([0o600]);
    expect((await fetch(`${app.origin}/mcp/callback?code=a&state=b`)).status).toBe(400);

    await page.goto("about:blank");
    await app.restart({ config: (config) => ({ ...config, mcpServers: { demo: { url: address } } }) });
    await chat.goTo(sessionId);
    await chat.composer.pressSequentially("/demo:");
    await page.getByRole("option", { name: /greeting-template/ }).click();
    model.toolCall("mcp__demo__greet", { name: "Wales" });
    await chat.send("/demo:greeting-template Wales");
    await button(page, "Allow once").click();
    await expect.poll(() => model.requests.at(-1)?.toolResults).toEqual(["Hello, Wales!"]);
    expect(model.requests[0]?.userTexts.join()).toContain("Please greet Wales");

    await page.getByRole("button", { name: /^(Approvals|Ask)/ }).click();
    await page.getByLabel("demo", { exact: true }).uncheck();
    await page.screenshot({ path: info.outputPath("switch.png") });
    await page.keyboard.press("Escape");
    await chat.send("Again");
    await expect.poll(() => model.requests.length).toBe(3);
    expect(model.requests[2]?.toolNames).not.toContain("mcp__demo__greet");

    await page.goto(`${app.origin}/settings`);
    await button(row("demo"), "Sign out").click();
    await expect.poll(() => readdirSync(secrets)).toEqual([]);
  },
);

test("a first chat offers the import, which brings over what is ticked", async ({ app, chat, page }, info) => {
  mkdirSync(path.join(app.homeDir, ".claude"));
  const write = (name: string, value: object) => writeFileSync(path.join(app.homeDir, name), JSON.stringify(value));
  write(".claude.json", { mcpServers: { notes: { command: "notes", env: { KEY: "s3cret" } }, db: { command: "db" } } });
  write(".claude/settings.json", { permissions: { allow: ["Bash(npm test:*)"], deny: ["Read(./.env)"] } });
  await chat.open();
  await page.getByRole("link", { name: "Bring over your set-up from Claude Code" }).click();
  await expect(page.getByRole("listitem").filter({ hasText: "Read(./.env)" })).toContainText("No equal here");
  await page.getByRole("checkbox", { name: /^db/ }).uncheck();
  await checkAccessibility(page);
  await page.screenshot({ path: info.outputPath("import.png") });
  await button(page, "Bring over 2 items").click();
  await page.getByRole("link", { name: "Go to Settings" }).click();
  await expect(page.getByRole("list", { name: "MCP servers" }).getByRole("heading")).toHaveText(["notes"]);
  await button(page, "Remove shell(npm test *)").click();
  await expect.poll(() => readFileSync(app.configFile, "utf8")).not.toMatch(/npm test|s3cret/);
});
