import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { json } from "node:stream/consumers";
import type { Locator, Page } from "@playwright/test";
import { checkAccessibility, DEFAULT_REPLY, expect, type App, type Config } from "../support";
import { binaryPath } from "../support/binary";
import { CODEX_SCRIPT, test, writeCodexHome } from "../support/codex";
import { SkillsMenu } from "../support/skills-menu";

interface Posted {
  text: string;
  callbackUrl: string;
  callbackToken: string;
}

const field = (page: Page, name: string): Locator => page.getByLabel(name, { exact: true });
const button = (page: Page, name: string): Locator => page.getByRole("button", { name, exact: true });

async function picture(page: Page, name: string): Promise<void> {
  await page.screenshot({ path: test.info().outputPath(`${name}.png`) });
}

/** Gives the variables under which Codex, and no other program, is installed. */
function installCodex(app: App, modelUrl: string): Record<string, string> {
  const folder = path.join(app.dir, "bin");
  mkdirSync(folder);
  symlinkSync(CODEX_SCRIPT, path.join(folder, "codex"));
  return { SKILLDOCK_AGENT_PATH: folder, CODEX_HOME: writeCodexHome(app, modelUrl) };
}

test("an external agent's turn waits for its reply, and keeps a late one", async ({ app, chat, page }) => {
  const posted: Posted[] = [];
  const agent = createServer((request, response) => {
    void json(request).then((body) => {
      posted.push(body as Posted);
      response.end();
    });
  }).unref();
  await once(agent.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(agent.address() as AddressInfo).port}`;
  const reply = async (index: number, text: string): Promise<void> => {
    await expect.poll(() => posted.length).toBe(index + 1);
    const { callbackUrl, callbackToken } = posted[index]!;
    const headers = { authorization: `Bearer ${callbackToken}` };
    expect((await fetch(callbackUrl, { method: "POST", headers, body: JSON.stringify({ text }) })).status).toBe(202);
  };
  const support = { agentId: "support", displayName: "Support", type: "external", external: { inputUrl: origin } };
  await app.start({ config: () => ({ agents: [support] }) });
  await chat.open();
  await expect(new SkillsMenu(page).button).toBeDisabled();
  await expect(field(page, "Model")).toBeDisabled();
  await expect(field(page, "Model")).toHaveAttribute("title", /runs elsewhere/);

  await chat.send("Where is my order?");
  await expect(page.getByText("Waiting for Support to reply…")).toBeVisible();
  await reply(0, "It ships **today**.");
  await expect(page.locator(".answer strong")).toHaveText("today");
  await expect(button(page, "Stop")).toBeHidden();

  await chat.send("And the invoice?");
  await expect.poll(() => posted.length).toBe(2);
  await button(page, "Stop").click();
  await expect(page.getByText("Interrupted")).toBeVisible();
  await reply(1, "It is in the box.");
  await expect(page.getByText("It is in the box.")).toBeVisible();
  await expect(page.getByText("Interrupted")).toBeHidden();
  await expect(button(page, "Copy answer")).toHaveCount(2);
  await picture(page, "external");
  await checkAccessibility(page);

  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await expect(page.getByText(`External · ${origin}`)).toBeVisible();
  await page.getByRole("link", { name: "Edit Support" }).click();
  await expect(field(page, "Service")).toHaveCount(0);
  await field(page, "Name").fill("Help desk");
  await button(page, "Save").click();
  await expect(page.getByText("Help desk is saved.")).toBeVisible();
  expect(JSON.parse(readFileSync(app.configFile, "utf8"))).toEqual({
    agents: [{ ...support, displayName: "Help desk" }],
  });
});

test("an installed Codex is one click away, and its receipt says how skills went", async ({
  app,
  chat,
  page,
  responses,
}) => {
  await app.start({ env: installCodex(app, responses.baseUrl) });
  await chat.open();
  await picture(page, "welcome");
  await checkAccessibility(page);
  await button(page, "Use Codex").click();
  await expect(field(page, "Agent")).toHaveValue("codex");
  await expect(button(page, "Use Codex")).toBeHidden();
  await expect(field(page, "Model")).toHaveAttribute("title", /Codex chooses its own model/);
  await expect(field(page, "Thinking")).toBeEnabled();
  const { agents } = JSON.parse(readFileSync(app.configFile, "utf8")) as Config;
  expect(agents.map((agent) => agent.chat?.provider)).toEqual(["openai-compatible", "codex"]);

  const skills = { selectedSkillIds: ["plain-prose", "review-diff"], pinSkillIds: ["plain-prose"] };
  await app.api("PATCH", `/api/sessions/${chat.sessionId}/attributes`, skills);
  responses.escalatedCommand("echo hello");
  await chat.send("Hello");
  await page.getByRole("button", { name: /^Allow once/ }).click();
  await expect(page.locator(".tool summary")).toContainText("shell echo hello");
  await expect(page.getByText(DEFAULT_REPLY)).toBeVisible();
  const receipt = page.locator(".receipt summary");
  await expect(receipt).toContainText("plain-prose sent as a native skill · review-diff listed, no read seen");
  await receipt.click();
  await picture(page, "receipt");
});

test("Settings takes a program's command line, and tests it", async ({ app, chat, page, responses }) => {
  const env = installCodex(app, responses.baseUrl);
  await app.start({ env });
  await chat.open();
  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await page.getByRole("link", { name: "Add agent" }).click();
  await field(page, "Service").selectOption("Gemini CLI");
  await expect(field(page, "Command")).toHaveValue("gemini --acp");
  await expect(field(page, "API key")).toHaveCount(0);
  await field(page, "Command").fill("no-such-agent --acp");
  await button(page, "Test connection").click();
  await expect(page.getByText(/The test failed[^]*no-such-agent/)).toBeVisible();

  await field(page, "Service").selectOption("Codex");
  await field(page, "Command").fill(path.join(env.SKILLDOCK_AGENT_PATH!, "codex"));
  await button(page, "Test connection").click();
  await expect(page.getByText(/^Connected\./)).toBeVisible();
  await page.setViewportSize({ width: 390, height: 780 });
  await picture(page, "settings");
  await checkAccessibility(page);
  await button(page, "Save").click();
  await expect(page.getByText("Codex is saved.")).toBeVisible();
});

test("doctor starts a configured program and an installed one", async ({ app, responses }) => {
  const env = installCodex(app, responses.baseUrl);
  const gone = { agentId: "gone", chat: { provider: "acp", command: "no-such-agent" } };
  await app.start({ config: () => ({ agents: [gone] }) });
  const { stdout, status } = spawnSync(
    binaryPath(),
    ["doctor", "--config", app.configFile, "--data-dir", app.dataDir],
    {
      cwd: app.workingDir,
      env: { ...env, PATH: process.env.PATH, HOME: app.homeDir },
      encoding: "utf8",
    },
  );
  expect(stdout).toMatch(/error +gone: .*no-such-agent/);
  expect(stdout).toMatch(/ok +Codex \(installed, not an agent yet\)/);
  expect(status).toBe(1);
});

test("a slash leaves out write intents for an agent that may only read", async ({ app, chat, page }) => {
  await app.start({ config: (config) => void (config.agents[0].panelPermission = "read") });
  await chat.open();
  await app.api("PATCH", `/api/sessions/${chat.sessionId}/attributes`, { visiblePanelIds: ["taskboard"] });
  await chat.composer.fill("/");
  const list = page.getByRole("listbox", { name: "Commands" });
  await expect(list).toContainText("show my tasks");
  await expect(list).not.toContainText("add a task");
});
