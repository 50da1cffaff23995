import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";
import type { Locator, Page } from "@playwright/test";
import { checkAccessibility, DEFAULT_REPLY, expect, test, type App, type ChatPage } from "../support";

const REPOSITORY = path.join(import.meta.dirname, "../..");

const button = (within: Page | Locator, name: string): Locator => within.getByRole("button", { name, exact: true });
const lastTurn = (page: Page): Locator => page.locator(".turn").last();
const card = (page: Page): Locator => lastTurn(page).locator(".intent");

async function setPanels(app: App, chat: ChatPage, visiblePanelIds: string[], focusedPanelId?: string): Promise<void> {
  const patch = { visiblePanelIds, focusedPanelId: focusedPanelId ?? null };
  await app.api("PATCH", `/api/sessions/${chat.sessionId}/attributes`, patch);
}

/** Sends a message and waits for the end of its turn. */
async function say(chat: ChatPage, text: string): Promise<void> {
  const footers = chat.page.locator(".turn-footer");
  const before = await footers.count();
  await chat.send(text);
  await expect(footers).toHaveCount(before + 1);
}

async function allow(page: Page): Promise<void> {
  await button(card(page), "Allow once").click();
  await expect(lastTurn(page).locator(".turn-footer")).toBeVisible();
}

async function picture(page: Page, state: string): Promise<void> {
  await checkAccessibility(page);
  await page.screenshot({ path: test.info().outputPath(`${state}.png`) });
}

test("core intents work with no panels, and only the tab that asked follows them", async ({
  app,
  chat,
  model,
  openTab,
  page,
}) => {
  await chat.open();
  await setPanels(app, chat, []);
  const first = chat.sessionId;
  await say(chat, "Hello");
  const meter = await page.locator(".context-meter").innerText();

  await say(chat, "Rename this chat.");
  await expect(card(page).getByRole("textbox")).toBeFocused();
  await expect(card(page).locator(".problem, .danger")).toHaveCount(0);
  await picture(page, "form");
  await page.keyboard.type("Plans");
  await page.keyboard.press("Enter");
  await expect(chat.composer).toBeFocused();
  // Filling in the form was the approval.
  await expect(page).toHaveTitle("Plans · Skilldock");
  await expect(lastTurn(page)).toContainText("Ran with no model");
  await expect(page.locator(".intent form")).toHaveCount(0);
  await expect(page.locator(".context-meter")).toHaveText(meter);

  const other = await openTab();
  let loads = 0;
  page.on("load", () => loads++);
  await chat.send("new chat");
  await expect(page).not.toHaveURL(new RegExp(first));
  await chat.ready();
  await expect(card(other.page).getByRole("link")).toHaveAttribute("href", `/chat/${chat.sessionId}`);
  expect(other.sessionId).toBe(first);
  expect(loads).toBe(0);

  await page.goBack();
  await chat.ready();
  await expect(card(page).getByRole("link")).toBeVisible();
  expect(chat.sessionId).toBe(first);
  expect(model.requests).toHaveLength(1);
});

test("an example goes to a visible panel, and two that match ask unless one is focused or named", async ({
  app,
  chat,
  model,
  page,
}) => {
  await chat.open();
  await setPanels(app, chat, ["recent", "quick-links"]);
  await say(chat, "show all");
  await expect(card(page)).toContainText("Which panel do you want");
  await expect(card(page).locator(".intent-actions button")).toHaveText(["Recent", "Quick Links"]);
  await picture(page, "clarify");
  await button(card(page), "Quick Links").click();
  await expect(lastTurn(page).locator(".user-message")).toHaveText("Quick Links: show all");
  await expect(card(page).locator("summary")).toHaveText("Quick Links show links");
  await expect(button(page.locator(".intent"), "Recent")).toBeDisabled();
  await expect(lastTurn(page)).toContainText("Ran with no model");

  await setPanels(app, chat, ["recent", "quick-links"], "recent");
  await say(chat, "show all");
  await expect(card(page).locator("summary")).toHaveText("Recent show recents");
  await say(chat, "quick links: Show all!");
  await expect(card(page).locator("summary")).toHaveText("Quick Links show links");
  expect(model.requests).toHaveLength(0);

  // Other words go to the model, and so does the example of a hidden panel.
  await setPanels(app, chat, ["recent"]);
  await say(chat, "show recents");
  await expect(card(page).locator("summary")).toHaveText("Recent show recents");
  expect(model.requests).toHaveLength(0);

  await say(chat, "Why would I show recents here?");
  await expect(lastTurn(page)).toContainText(DEFAULT_REPLY);
  expect((await model.request(0)).systemPrompt).toContain("show_recents");

  await setPanels(app, chat, []);
  await say(chat, "show recents");
  await expect(lastTurn(page)).toContainText(DEFAULT_REPLY);
  expect((await model.request(1)).systemPrompt).not.toContain("show_recents");
});

test("the model's write waits for an approval, even after a form, and an unknown intent lists the known", async ({
  app,
  chat,
  model,
  page,
}) => {
  await chat.open();
  await setPanels(app, chat, ["taskboard"]);
  // The form hides the params that the model gave, so filling it in is no approval.
  model.toolCall("panel_intent", { panelId: "taskboard", intentName: "add_task", params: { column: "done" } });
  await say(chat, "Note something down");
  await card(page).getByRole("textbox").fill("Pay the rent");
  await button(card(page), "Run").click();
  await expect(page.getByRole("group", { name: "Approval" })).toContainText("done");
  await allow(page);
  await expect(card(page)).toContainText("Pay the rent");

  model
    .toolCall("panel_intent", { panelId: "taskboard", intentName: "archive", params: {} })
    .toolCall("panel_intent", { panelId: "taskboard", intentName: "add_task", params: { title: "Buy milk" } })
    .text("It is on the board.");
  await chat.send("Remind me to buy milk");
  const approval = page.getByRole("group", { name: "Approval" });
  await expect(approval).toContainText("Task Board");
  await expect(approval).toContainText("Buy milk");
  await page.getByText("Supported actions").click();
  await expect(page.locator(".intent-supported")).toContainText("add_task");
  const tasks = async (): Promise<string> =>
    JSON.stringify(await app.api("POST", `/api/sessions/${chat.sessionId}/intents`, { text: "show my tasks" }));
  expect(await tasks()).not.toContain("Buy milk");
  await picture(page, "approval");

  await button(approval, "Allow once").click();
  await expect(page.getByText("It is on the board.")).toBeVisible();
  await picture(page, "approved");
  expect(await tasks()).toContain("Buy milk");
});

test("a slash lists the intents on offer, and leaves a path alone", async ({ app, chat, model, page }) => {
  await chat.open();
  await setPanels(app, chat, ["taskboard"]);
  const list = page.getByRole("listbox", { name: "Commands" });
  await chat.composer.fill("/");
  await expect(list).toContainText("new chat");
  await expect(list).toContainText("show my tasks");
  await expect(list).not.toContainText("show recents");
  await picture(page, "slash");
  await chat.composer.press("ArrowUp");
  await expect(list.getByRole("option").last()).toBeInViewport({ ratio: 1 });

  await chat.composer.fill("/add ta");
  await expect(list.getByRole("option", { selected: true })).toHaveText(/^add a task.*Task Boardwrite$/);
  await chat.composer.press("Enter");
  await expect(card(page).getByRole("textbox").first()).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(card(page).getByRole("alert")).toContainText("is needed");
  await page.keyboard.type("Water the fern");
  await page.keyboard.press("Enter");
  await expect(card(page).getByRole("img", { name: "Done" })).toBeVisible();
  await expect(card(page)).toContainText("Water the fern");
  await expect(lastTurn(page).locator(".turn-footer")).toBeVisible();
  await expect(chat.composer).toHaveValue("");

  await say(chat, "/usr/bin is full");
  expect((await model.request()).userTexts.at(-1)).toContain("/usr/bin is full");

  await page.setViewportSize({ width: 390, height: 780 });
  await page.emulateMedia({ colorScheme: "dark" });
  await chat.composer.fill("/");
  await picture(page, "slash-phone");
});

test("a command runs before any model is ready", async ({ app, chat, page }) => {
  await app.start({ config: null });
  await chat.open();
  await chat.composer.fill("Hello");
  await expect(button(page, "Send")).toBeDisabled();
  await say(chat, "Task Board: show my tasks");
  await expect(card(page).locator("summary")).toHaveText("Task Board list tasks");
});

test("the example program gains a command, and the chat outlives it", async ({ app, chat, consoleErrors, page }) => {
  // The dock may be loading the panel when its program ends.
  consoleErrors.allow(/status of 502.*use_panel/);
  const program = spawn(process.execPath, ["examples/dice-panel/panel.mjs", "0"], { cwd: REPOSITORY });
  const ended = once(program, "close");
  try {
    const [line] = (await once(createInterface(program.stdout), "line")) as [string];
    const manifest = (await (await fetch(`${line.split(" ").at(-1)}/manifest`)).json()) as object;
    await chat.open();
    const refused = await app.fetch("POST", "/api/panels", { ...manifest, version: "2.0" });
    expect(refused.status).toBe(422);
    expect(await refused.text()).toContain("2.0");
    expect((await app.fetch("POST", "/api/panels", manifest)).status).toBe(201);

    await chat.send("Dice: roll a d20");
    await allow(page);
    await expect(card(page)).toContainText(/The d20 shows \d+\./);
    const roll = page.getByText("d20", { exact: true });
    await expect(roll).toBeVisible();
    await setPanels(app, chat, []);
    await expect(roll).toBeHidden();
    await button(card(page), "Show in the dock").click();
    await expect(roll).toBeVisible();
    await page.setViewportSize({ width: 390, height: 780 });
    await expect(roll).toBeHidden();
    await button(card(page), "Show in the dock").click();
    await expect(roll).toBeVisible();
    await expect(page.getByRole("tab", { name: "Dice" })).toBeFocused();
    await page.keyboard.press("Escape");
    await say(chat, "show my rolls");
    await expect(card(page)).toContainText("Rolls kept: 1.");
  } finally {
    program.kill();
    await ended;
  }

  await say(chat, "show my rolls");
  await expect(card(page).locator(".problem")).toContainText("Dice");
  await expect(button(lastTurn(page), "Retry")).toBeEnabled();
  await picture(page, "dead");
  await say(chat, "Are you still there?");
  await expect(lastTurn(page)).toContainText(DEFAULT_REPLY);
});
