import { once } from "node:events";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { connect, createServer, type AddressInfo } from "node:net";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import { button, checkAccessibility, chooseModel, DEFAULT_REPLY, expect, field, SkillsRoot, test } from "../support";
import type { App, Config } from "../support";

const KEY = "sk-typed-into-the-form";

const agents = (page: Page): Locator => page.getByRole("list", { name: "Agents" }).getByRole("listitem");
const readConfig = (file: string): Config => JSON.parse(readFileSync(file, "utf8")) as Config;

/** Signs in at a page, and waits for its code. */
async function visit(app: App, page: Page, route: string): Promise<void> {
  await app.ensureStarted();
  await page.goto(app.linkTo(route));
  await expect(page.getByRole("main").getByRole("heading").first()).toBeVisible();
}

async function connectTo(page: Page, address: string): Promise<void> {
  await field(page, "Service").selectOption("Other OpenAI-compatible");
  await field(page, "Address").fill(address);
}

async function save(page: Page, name: string): Promise<void> {
  await button(page, "Save").click();
  await expect(page.getByText(`${name} is saved.`)).toBeVisible();
}

function editByHand(app: App, edit: (config: Config) => unknown): void {
  const config = readConfig(app.configFile);
  edit(config);
  writeFileSync(app.configFile, JSON.stringify(config));
}

/** The near end of a connection: nothing listens on its port, and nothing else can take it. */
async function closedAddress(): Promise<string> {
  const server = createServer((farEnd) => farEnd.unref()).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const nearEnd = connect((server.address() as AddressInfo).port, "127.0.0.1");
  await once(nearEnd, "connect");
  return `http://127.0.0.1:${nearEnd.unref().localPort}/v1`;
}

test("with no config, an agent with a typed key answers, and the key stays private", async ({
  app,
  chat,
  model,
  page,
}) => {
  const received: string[] = [];
  page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => received.push(String(payload))));
  await page.route("**/api/fn/*", async (route) => {
    const response = await route.fetch();
    received.push(await response.text());
    await route.fulfill({ response });
  });
  model.requireApiKey(KEY);
  await app.start({ config: null });
  await chat.open();
  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await expect(page.getByText("The config file names no agents")).toBeVisible();
  await checkAccessibility(page);

  await page.getByRole("link", { name: "Add agent" }).click();
  await field(page, "Name").fill("Work");
  await connectTo(page, model.baseUrl);
  await field(page, "Or an environment variable").fill("WORK_KEY");
  await field(page, "API key").fill(KEY);
  await expect(field(page, "Or an environment variable")).toHaveValue("");
  await button(page, "Test connection").click();
  await expect(page.getByText("The service lists 2 models.")).toBeVisible();
  await chooseModel(page, "other-model", "Default model");
  await expect(page.getByRole("checkbox", { name: "other-model" })).toBeChecked();
  await field(page, "System prompt").fill("Answer in French.");
  await expect(field(page, "Use for new chats")).toBeChecked();
  await checkAccessibility(page);
  await save(page, "Work");
  await expect(agents(page).first().getByRole("heading")).toHaveText("Work");
  await expect(agents(page).first().getByText("Default")).toBeVisible();
  const configFile = await page.getByRole("definition").first().innerText();

  await button(page, "Start a chat").click();
  await chat.ready();
  await chat.send("Hello");
  await expect(page.locator(".answer")).toContainText(DEFAULT_REPLY);
  const request = await model.request();
  expect(request.model).toBe("other-model");
  expect(request.systemPrompt).toContain("Answer in French.");

  const work = readConfig(configFile).agents[0];
  const keyFile = work.chat.apiKeyFile as string;
  expect(readFileSync(keyFile, "utf8").trim()).toBe(KEY);
  expect(statSync(keyFile).mode & 0o777).toBe(0o600);
  expect(readFileSync(configFile, "utf8")).not.toContain(KEY);

  const form = await page.goto(`${app.origin}/settings/agents/${work.agentId}`);
  received.push(await form!.text());
  await expect(page.getByText("A key is stored for this agent.")).toBeVisible();
  await button(page, "Test connection").click();
  await expect(page.getByText("The service lists 2 models.")).toBeVisible();
  expect(received.join()).toContain("hasStoredKey");
  expect(received.join()).not.toContain(KEY);

  await button(page, "Remove key").click();
  await save(page, "Work");
  expect(existsSync(keyFile)).toBe(false);
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("a connection test tells a wrong key from a wrong address, and the last counts", async ({ app, model, page }) => {
  model.requireApiKey(KEY);
  await visit(app, page, "/settings/new");
  const [address, key] = [field(page, "Address"), field(page, "API key")];
  await connectTo(page, model.baseUrl);
  await key.fill("sk-another");
  await button(page, "Test connection").click();
  await expect(page.getByText("the key is wrong or missing")).toBeVisible();
  await expect(key).toHaveAttribute("aria-invalid", "true");
  await expect(address).not.toHaveAttribute("aria-invalid");
  await checkAccessibility(page);

  await key.fill(KEY);
  await expect(key).not.toHaveAttribute("aria-invalid");
  await address.fill(await closedAddress());
  await button(page, "Test connection").click();
  await expect(page.getByText("No model service answers at this address.")).toBeVisible();
  await expect(address).toHaveAttribute("aria-invalid", "true");
  await expect(key).not.toHaveAttribute("aria-invalid");
  await checkAccessibility(page);

  // A slow test does not overwrite a newer one.
  model.requireApiKey(undefined);
  let release = (): void => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/test_connection", (route) => held.then(() => route.continue()), { times: 1 });
  await key.clear();
  await address.fill(await closedAddress());
  await button(page, "Test connection").click();
  await expect(page.getByText("Asking the service for its models…")).toBeVisible();
  await field(page, "Address").fill(model.baseUrl);
  await button(page, "Test connection").click();
  await expect(page.getByText("Connected.")).toBeVisible();

  const stale = page.waitForEvent("requestfinished", (request) => request.url().endsWith("/test_connection"));
  release();
  await stale;
  // A count makes a round trip after it, so the stale answer has been read by then.
  await field(page, "Folders that I choose").check();
  await expect(page.getByText("0 skills in all", { exact: true })).toBeVisible();
  await expect(page.getByText("Connected.")).toBeVisible();
});

test("a service fills in its address and key variable, and the built-in model needs neither", async ({ app, page }) => {
  await visit(app, page, "/settings/new");
  // A vendor's variable is suggested only at the vendor's own address.
  const variable = field(page, "Or an environment variable");
  await expect(variable).toHaveAttribute("placeholder", "ANTHROPIC_API_KEY");
  await expect(field(page, "Address")).toHaveValue("");
  await field(page, "Service").selectOption("Mistral");
  await expect(field(page, "Address")).toHaveValue("https://api.mistral.ai/v1");
  await expect(variable).toHaveAttribute("placeholder", "MISTRAL_API_KEY");
  await field(page, "Address").fill("https://proxy.example/v1");
  await expect(variable).toHaveAttribute("placeholder", "");

  await field(page, "Service").selectOption("LM Studio");
  await expect(field(page, "Address")).toHaveValue("http://127.0.0.1:1234/v1");
  await expect(field(page, "Name")).toHaveValue("LM Studio");
  await field(page, "Service").selectOption("Other OpenAI-compatible");
  await expect(field(page, "Name")).toHaveValue("OpenAI-compatible");
  await field(page, "Name").fill("Mine");
  await field(page, "Service").selectOption("Built-in");
  await expect(field(page, "Address")).toBeHidden();
  await expect(field(page, "API key")).toBeHidden();
  await expect(field(page, "Name")).toHaveValue("Mine");
});

test("the count of skills follows the folders as they are typed", async ({ app, page }) => {
  const more = new SkillsRoot(path.join(app.dir, "more"));
  more.write("poems", { description: "Write a short poem." });
  more.write("broken", "---\nname: [\n---\n");
  await visit(app, page, "/settings/agents/coding");
  await expect(field(page, "Folder 1")).toHaveAccessibleDescription("5 skills");

  await button(page, "Add folder").click();
  await expect(field(page, "Folder 2")).toBeFocused();
  await field(page, "Folder 2").fill(`${more.dir}-not`);
  await expect(field(page, "Folder 2")).toHaveAccessibleDescription("Not found");
  await field(page, "Folder 2").fill(more.dir);
  await expect(field(page, "Folder 2")).toHaveAccessibleDescription("1 skill");
  await expect(page.getByText("6 skills in all")).toBeVisible();
  await expect(page.getByText(more.pathOf("broken")).first()).toBeVisible();
  await checkAccessibility(page);

  await button(page, "Remove folder 1").click();
  await expect(page.getByText("1 skill in all")).toBeVisible();
  await save(page, "Coding");
  expect(readConfig(app.configFile).agents[0].skillsRoots).toEqual([more.dir]);
});

test("saving keeps the comments and unknown keys of the config file", async ({ app, page }) => {
  await app.start({
    config: (config) => {
      config.theme = "sepia";
      config.agents[0].team = "platform";
    },
  });
  writeFileSync(app.configFile, readFileSync(app.configFile, "utf8").replace('"agents"', '// Ours.\n  "agents"'));
  await visit(app, page, "/settings");
  await expect(page.locator(".callout", { hasText: "theme" })).toBeVisible();
  await page.getByRole("link", { name: "Edit Coding" }).click();
  await field(page, "Name").fill("Reviewer");
  await field(page, "Context size").fill("16000");
  await save(page, "Reviewer");

  const text = readFileSync(app.configFile, "utf8");
  expect(text).toContain("// Ours.");
  expect(JSON.parse(text.replace("// Ours.", ""))).toMatchObject({
    theme: "sepia",
    agents: [{ agentId: "coding", displayName: "Reviewer", team: "platform", chat: { contextTokens: 16000 } }],
  });
});

test("a second agent can be chatted with and removed, and its chat stays", async ({ app, chat, model, page }) => {
  await chat.open();
  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await page.getByRole("link", { name: "Add agent" }).click();
  await field(page, "Name").fill("Spare");
  await connectTo(page, model.baseUrl);
  await field(page, "Use for new chats").uncheck();
  await save(page, "Spare");
  await expect(agents(page).getByRole("heading")).toHaveText(["Coding", "Spare"]);
  await button(page, "Start a chat").click();
  await chat.ready();
  await expect(field(page, "Agent").locator(":checked")).toHaveText("Spare");
  await chat.send("Keep this");
  await expect(page.locator(".answer")).toContainText(DEFAULT_REPLY);

  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await button(page, "Remove Spare").click();
  await expect(page.getByRole("dialog")).toContainText("Its chats stay");
  await button(page, "Cancel").click();
  await button(page, "Remove Spare").click();
  await button(page, "Remove").click();
  await expect(agents(page).getByRole("heading")).toHaveText(["Coding"]);
  expect(readConfig(app.configFile).agents).toHaveLength(1);
  await page.getByRole("link", { name: "Keep this" }).click();
  await expect(page.locator(".answer")).toContainText(DEFAULT_REPLY);
});

test("a dead link leads back, and an edit by hand shows at once but spares a form in use", async ({ app, page }) => {
  await visit(app, page, "/settings/agents/nobody");
  await expect(page.getByRole("heading", { name: "Agent not found" })).toBeVisible();
  await page.getByRole("link", { name: "Go to Settings" }).click();
  await expect(agents(page)).toHaveCount(1);

  editByHand(app, (config) => (config.agents[0].displayName = "By hand"));
  await page.getByRole("link", { name: "Edit By hand" }).click();
  await expect(field(page, "Name")).toHaveValue("By hand");
  editByHand(app, (config) => (config.agents[0].displayName = "Again"));
  await expect(field(page, "Name")).toHaveValue("Again");

  await field(page, "System prompt").fill("Half a thou");
  editByHand(app, (config) => (config.agents[0].displayName = "Once more"));
  await expect(page.getByText("This agent was changed elsewhere.")).toBeVisible();
  await expect(field(page, "System prompt")).toHaveValue("Half a thou");
  await button(page, "Load that version").click();
  await expect(field(page, "Name")).toHaveValue("Once more");
});

test("a broken edit says why, and the last good config goes on", async ({ app, chat, consoleErrors, page }) => {
  consoleErrors.allow(/Failed to load resource.*save_agent/);
  const banner = page.getByRole("alert").filter({ hasText: "The last edit of the config file is not in force." });
  await chat.open();
  const good = readFileSync(app.configFile, "utf8");
  writeFileSync(app.configFile, '{\n  "agents": [oops');
  await expect(banner).toContainText("config.json:2: not valid JSON");
  await chat.reload();
  await expect(banner).toBeVisible();
  await chat.send("Still there?");
  await expect(page.locator(".answer")).toContainText(DEFAULT_REPLY);
  await checkAccessibility(page);

  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await page.getByRole("link", { name: "Edit Coding" }).click();
  await field(page, "Name").fill("Typed");
  await button(page, "Save").click();
  await expect(page.getByText("The agent was not saved.")).toBeVisible();
  expect(readFileSync(app.configFile, "utf8")).toContain("oops");

  writeFileSync(app.configFile, good);
  await expect(banner).toBeHidden();
  await save(page, "Typed");
});

test("at 390 px the settings are reached through the sheet and fit the screen", async ({ chat, page }) => {
  const overflow = (): Promise<number> => page.locator(".settings").evaluate((it) => it.scrollWidth - it.clientWidth);
  await page.setViewportSize({ width: 390, height: 800 });
  await page.emulateMedia({ colorScheme: "dark" });
  await chat.open();
  await button(page, "Show chats").click();
  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await expect(page).toHaveTitle("Settings · Skilldock");
  await expect(button(page, "Show chats")).toBeVisible();
  expect(await overflow()).toBe(0);
  await checkAccessibility(page);
  await page.getByRole("link", { name: "Edit Coding" }).click();
  await expect(page.getByText("5 skills in all")).toBeVisible();
  await expect(button(page, "Save")).toBeInViewport({ ratio: 1 });
  expect(await overflow()).toBe(0);
});
