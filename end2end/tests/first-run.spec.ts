import { cpSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import { checkAccessibility, DEFAULT_REPLY, expect, SkillsRoot, test as base } from "../support";
import { hubEnvironment, StallingHub, whyHubIsOutOfReach } from "../support/hub";
import { SkillsMenu } from "../support/skills-menu";

const MINUTE_MS = 60_000;
const STARTERS = ["explore-repo", "review-diff", "commit-message", "write-a-skill", "plain-prose"];
const LOOKS = {
  light: { colorScheme: "light", viewport: { width: 1280, height: 800 } },
  dark: { colorScheme: "dark", viewport: { width: 1280, height: 800 } },
  phone: { colorScheme: "light", viewport: { width: 390, height: 780 } },
} as const;

const test = base.extend<{ hub: StallingHub }>({
  hub: async ({}, use) => {
    const hub = await StallingHub.start();
    await use(hub);
    await hub.stop();
  },
});

const button = (page: Page, name: string): Locator => page.getByRole("button", { name, exact: true });
const chips = (page: Page): Locator => page.getByRole("group", { name: "Suggested skills" }).getByRole("button");
const sizes = (page: Page): Locator =>
  page.getByRole("list", { name: "Sizes of the built-in model" }).getByRole("listitem");

const unfoldBuiltin = (page: Page): Promise<void> => page.getByText("No key? Try a tiny built-in model").click();

/** Checks and pictures the page as it is now, in each look. */
async function picture(page: Page, state: string): Promise<void> {
  for (const [look, { colorScheme, viewport }] of Object.entries(LOOKS)) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    await checkAccessibility(page);
    await page.screenshot({ path: test.info().outputPath(`${state}-${look}.png`) });
  }
  await page.setViewportSize(LOOKS.light.viewport);
}

/** A failed download fails the test, unless the test's own request to the hub fails too. */
async function skipIfHubIsOutOfReach(failure: Locator): Promise<void> {
  const reason = (await failure.isVisible()) && (await whyHubIsOutOfReach());
  if (reason) test.info().skip(true, `The model cannot be downloaded here: ${reason}`);
}

test("from the printed link to a real answer with a starter skill, by clicks alone", async ({ app, chat, page }) => {
  test.setTimeout(20 * MINUTE_MS);
  await app.start({ config: null, env: hubEnvironment() });
  await chat.open();
  await chat.composer.fill("Edit this: It should be noted that the report was finished by us on Monday.");
  await unfoldBuiltin(page);
  await button(page, "Download 135M").click();

  const failure = page.getByRole("alert");
  await expect(chips(page).first().or(failure)).toBeVisible({ timeout: 10 * MINUTE_MS });
  await skipIfHubIsOutOfReach(failure);
  await expect(failure).toHaveText([]);

  await expect(page.getByRole("combobox", { name: "Model" })).toHaveText("SmolLM2-135M-Instruct");
  await expect(chips(page)).toHaveText(STARTERS);
  await chips(page).filter({ hasText: "plain-prose" }).click();
  await expect(button(page, "Skills (1)")).toBeVisible();
  await picture(page, "ready");
  // Both states can pass between two looks from here, so the page notes them.
  const main = page.getByRole("main");
  await main.evaluate((element) => {
    const textOf = (selector: string): string => element.querySelector(selector)?.textContent ?? "";
    new MutationObserver(() => {
      if (textOf(".waiting").includes("Reading the prompt")) element.setAttribute("data-saw-progress", "");
      if (/\w/.test(textOf(".answer:has(.waiting) .markdown"))) element.setAttribute("data-saw-words-in-mid-turn", "");
    }).observe(element, { subtree: true, childList: true, characterData: true });
  });
  await button(page, "Send").click();

  const slow = { timeout: 4 * MINUTE_MS };
  await expect(page.locator(".receipt summary")).toContainText("plain-prose inlined", { timeout: 8 * MINUTE_MS });
  await expect(main).toHaveAttribute("data-saw-progress");
  await expect(main).toHaveAttribute("data-saw-words-in-mid-turn");
  await expect(page.locator(".answer .markdown")).toContainText(/\w+ \w+ \w+/);
  await expect(page.locator(".answer .callout.danger, .turn-mark")).toHaveCount(0);
  await expect(page.getByRole("link", { name: "Connect a stronger model" })).toBeVisible();
  await picture(page, "answer");

  // A chat with messages can lose its model, and still has the chooser.
  const files = readdirSync(app.dataDir, { recursive: true, encoding: "utf8" });
  const downloaded = path.dirname(files.find((file) => file.endsWith("model.safetensors"))!);
  const ownCopy = path.join(app.homeDir, "model");
  cpSync(path.join(app.dataDir, downloaded), ownCopy, { recursive: true });
  await button(page, "Other sizes").click();
  await expect(sizes(page).first()).toContainText("Ready");
  await picture(page, "dialog");
  await button(page, "Remove 135M").click();
  await button(page, "Remove").click();
  await expect(button(page, "Download 135M")).toBeVisible();
  await button(page, "Close").click();
  await expect(button(page, "Retry")).toBeDisabled();
  await button(page, "Choose a model").click();
  await button(page, "Use a local folder").click();
  await page.getByRole("textbox", { name: "Model folder" }).fill(ownCopy);
  await button(page, "Use folder").click();
  await expect(sizes(page).first()).toContainText(`From ${ownCopy}`, slow);
  await page.keyboard.press("Escape");
  await expect(button(page, "Retry")).toBeEnabled();
});

test("a wrong folder is refused, and a download waits for its click, shows, pauses and resumes", async ({
  app,
  chat,
  consoleErrors,
  hub,
  page,
}) => {
  consoleErrors.allow(/Failed to load resource.*builtin_action/);
  await app.start({ config: null, env: hub.env });
  await chat.open();
  await expect(page.getByLabel("Paste an API key")).toBeVisible();
  await expect(sizes(page)).toHaveCount(0);
  await picture(page, "first");
  await unfoldBuiltin(page);
  await expect(sizes(page)).toHaveText([/135M.*\d MB download.*memory/, /360M/, /1\.7B.*\d GB download/]);
  await expect(page.getByRole("link", { name: "More ways" })).toHaveAttribute("href", "/settings/new");
  await expect(page.getByRole("combobox", { name: "Model" })).toBeDisabled();
  await expect(page.getByRole("combobox", { name: "Thinking" })).toBeHidden();

  await chat.send("Hello");
  await expect(button(page, "Send")).toBeDisabled();
  await expect(page.getByText("send once a model is ready")).toBeVisible();
  await picture(page, "welcome");
  await expect(chat.composer).toHaveValue("Hello");
  expect(hub.requests).toEqual([]);

  await button(page, "Use a local folder").click();
  const field = page.getByRole("textbox", { name: "Model folder" });
  await expect(field).toBeFocused();
  await field.fill(app.workingDir);
  await field.press("Enter");
  await expect(page.getByRole("alert")).toContainText("config.json");
  await expect(field).toHaveValue(app.workingDir);
  await picture(page, "folder");

  await button(page, "Download 135M").click();
  await expect(sizes(page).first()).toContainText(/[1-9]\d* MB of 2\d\d MB · \d+%/);
  await expect(page.getByRole("progressbar", { name: "Download of 135M" })).toHaveAttribute("value", /^[1-9]/);
  await chat.reload();
  await button(page, "Pause 135M").click();
  await expect(sizes(page).first()).toContainText(/[1-9]\d* MB of 2\d\d MB · Paused/);
  await button(page, "Resume 135M").click();
  await expect.poll(() => hub.requests.at(-1)?.range).toMatch(/^bytes=[1-9]\d*-/);
  await button(page, "Pause 135M").click();
  await button(page, "Remove 135M").click();
  await expect(button(page, "Download 135M")).toBeVisible();
});

test("a refused download says so, and offers the smallest", async ({ app, chat, hub, page }) => {
  hub.refuses = "1.7B";
  await app.start({ config: null, env: hub.env });
  await chat.open();
  await unfoldBuiltin(page);
  await button(page, "Download 1.7B").click();
  await expect(page.getByRole("alert")).toContainText("The download was refused");
  await picture(page, "refused");

  await button(page, "Get the smallest (135M) instead").click();
  await expect(sizes(page).first()).toContainText(/[1-9]\d* MB of 2\d\d MB/);
  await picture(page, "downloading");
  hub.refuses = undefined;
  await button(page, "Try again 1.7B").click();
  await expect(button(page, "Pause 1.7B")).toBeVisible();
});

test("a pasted key is tried first, and then answers the draft", async ({ app, chat, model, page }) => {
  model.requireApiKey("right-key");
  await app.start({ config: null });
  await chat.open();
  await chat.composer.fill("Hello");
  const [key, service] = [page.getByLabel("Paste an API key"), page.getByLabel("Service", { exact: true })];
  await key.fill("plain");
  await button(page, "Connect").click();
  await expect(page.getByRole("alert")).toHaveText("Choose the service that this key is for.");
  await key.fill("sk-ant-api03-abc");
  await expect(service).toHaveValue("Anthropic");

  await service.selectOption("Other OpenAI-compatible");
  await page.getByLabel("Address").fill(model.baseUrl);
  await key.fill("wrong-key");
  await button(page, "Connect").click();
  await expect(page.getByRole("alert")).toContainText(/key/);
  await expect(page.getByRole("alert")).not.toContainText("Choose the service");
  expect(await app.api("GET", "/api/agents")).toMatchObject({ agents: [{ agentId: "builtin" }] });

  await key.fill("right-key");
  await key.press("Enter");
  await expect(page.getByRole("heading", { name: "What are we working on?" })).toBeVisible();
  await button(page, "Send").click();
  await expect(page.getByText(DEFAULT_REPLY)).toBeVisible();
});

test("a model server on the machine becomes the default agent, and answers", async ({ app, chat, model, page }) => {
  await app.start({ config: null, env: { SKILLDOCK_PROBE_URLS: model.baseUrl } });
  await chat.open();
  await expect(page.getByRole("combobox", { name: "Model" })).toHaveText(/-model$/);
  await button(page, "review-diff").click();
  await button(page, "commit-message").click();
  await button(page, "review-diff").click();
  await expect(chips(page).and(page.getByRole("button", { pressed: true }))).toHaveText(["commit-message"]);

  await chat.send("Hello");
  await expect(page.getByText(DEFAULT_REPLY)).toBeVisible();
  await expect(page.locator(".receipt summary")).toContainText(/^commit-message not used · \d+ tokens$/);
  await expect(page.getByRole("link", { name: "Connect a stronger model" })).toBeHidden();
});

test("a model server that starts later is offered in the empty chat", async ({ app, chat, model, page }) => {
  // While it wants a key, it is not taken for a local server.
  model.requireApiKey("secret");
  await app.start({ config: null, env: { SKILLDOCK_PROBE_URLS: model.baseUrl } });
  await chat.open();
  await expect(page.getByRole("heading", { name: "Connect a model to start" })).toBeVisible();
  model.requireApiKey(undefined);
  await button(page, "Refresh").click();
  await page.getByRole("button", { name: /^Use Local server/ }).click();
  await expect(page.getByRole("heading", { name: "What are we working on?" })).toBeVisible();
});

test("a skill of the user's wins over the starter with its id", async ({ app, chat, hub, page }) => {
  new SkillsRoot(path.join(app.homeDir, ".claude/skills")).write("review-diff", { description: "My own review." });
  await app.start({ config: null, env: hub.env });
  await chat.open();
  const menu = new SkillsMenu(page);
  await menu.open();
  await expect(menu.names).toHaveCount(STARTERS.length);
  await expect(menu.row("review-diff")).toContainText("My own review.");
  await expect(menu.inline).toBeChecked();
  await expect(menu.inline).toBeDisabled();
  await picture(page, "menu");
});

test("the chat says when an edit of the config is not in force", async ({ app, chat, page }) => {
  await chat.open();
  writeFileSync(app.configFile, '{"agents": [');
  await expect(page.getByRole("link", { name: "See why" })).toHaveAttribute("href", "/settings");
  await picture(page, "config");
  writeFileSync(app.configFile, "{}");
  await expect(page.getByRole("link", { name: "See why" })).toBeHidden();
});
