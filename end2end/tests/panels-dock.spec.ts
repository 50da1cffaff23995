import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import { button, checkAccessibility, CONNECTION_LOST, expect, test } from "../support";

const menu = (page: Page): Locator => page.getByRole("dialog", { name: "Panels" });
const panel = (page: Page): Locator => page.getByRole("tabpanel");
const tab = (page: Page, name: string): Locator => page.getByRole("tab", { name, exact: true });
const column = (page: Page, name: string): Locator => panel(page).getByRole("group", { name, exact: true });

async function show(page: Page, ...titles: string[]): Promise<void> {
  await button(page, "Panels").click();
  for (const title of titles) await page.getByRole("switch", { name: `Show ${title}` }).click();
  await page.keyboard.press("Escape");
}

async function fillIn(page: Page, action: string, field: string, text: string): Promise<void> {
  await button(panel(page), action).click();
  const form = panel(page).locator("form");
  await form.getByLabel(field).fill(text);
  await button(form, action).click();
  await expect(form).toBeHidden();
}

function notes(fields: object, permission = "read"): object {
  const intent = {
    name: "list",
    description: "List the notes",
    examples: ["show notes"],
    paramsSchema: { type: "object" },
    handler: "api:/api/panels/notes/list",
    permission,
  };
  return { panelId: "notes", panelType: "notes", title: "Notes", version: "1.0", intents: [intent], ...fields };
}

test("the dock and its board work by mouse, are live in another tab, and outlive a restart", async ({
  app,
  chat,
  page,
  openTab,
  consoleErrors,
}) => {
  consoleErrors.allow(CONNECTION_LOST);
  await chat.open();
  const other = (await openTab()).page;
  await show(page, "Recent", "Task Board");
  await expect(tab(page, "Task Board")).toHaveAttribute("aria-selected", "true");
  await expect(other.getByRole("tab")).toHaveText(["Recent", "Task Board"]);
  await expect(tab(other, "Recent")).toHaveAttribute("aria-selected", "true");
  await tab(page, "Task Board").click();
  await expect(tab(other, "Task Board")).toHaveAttribute("aria-selected", "true");
  await page.keyboard.press("ArrowLeft");
  await expect(tab(page, "Recent")).toBeFocused();
  await expect(tab(other, "Recent")).toHaveAttribute("aria-selected", "true");
  await button(other, "Close Recent").click();
  await expect(page.getByRole("tab")).toHaveText(["Task Board"]);

  const handle = page.getByRole("separator", { name: "Resize the dock" });
  await handle.press("ArrowLeft");
  const box = (await handle.boundingBox())!;
  await page.mouse.move(box.x + 4, 300);
  await page.mouse.down();
  await page.mouse.move(box.x - 96, 300);
  await page.mouse.up();

  await button(panel(other), "Add a task").click();
  await panel(other).getByLabel("Title").fill("Half typed");

  await fillIn(page, "Add a task", "Title", "Paint");
  await fillIn(page, "Add a task", "Title", "Sand");
  await button(page, "Start: Paint").click();
  await expect(column(other, "Doing")).toContainText("Paint");
  await expect(panel(other).getByLabel("Title")).toHaveValue("Half typed");
  await expect(panel(other).getByLabel("Title")).toBeFocused();
  await button(page, "Complete: Paint").click();
  await button(page, "Delete: Sand").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(panel(other).getByRole("heading", { name: "To do 0" })).toBeVisible();

  await app.restart();
  await chat.reload();
  await expect(page.getByRole("region", { name: "Dock" })).toHaveCSS("width", "484px");
  await expect(column(page, "Done")).toContainText("Paint");
  await button(page, "Reopen: Paint").click();
  await expect(column(other, "To do")).toContainText("Paint");
});

test("links and their lists work by mouse", async ({ app, chat, page, openTab, consoleErrors }) => {
  consoleErrors.allow(CONNECTION_LOST);
  await chat.open();
  await show(page, "Quick Links");
  const other = (await openTab()).page;
  await fillIn(page, "Add a link", "Address", "https://example.com/docs");
  await expect(panel(other).getByRole("link")).toHaveAttribute("target", "_blank");
  await fillIn(page, "New list", "Title", "Work");
  await expect(tab(other, "Work")).toHaveAttribute("aria-selected", "true");
  await fillIn(page, "Rename list", "Title", "Office");
  await expect(other.getByRole("tab")).toHaveText(["Quick Links", "Office"]);

  await app.restart();
  await chat.reload();
  await button(page, "Delete list").click();
  await button(page.getByRole("dialog"), "Delete list").click();
  await expect(page.getByRole("tab")).toHaveText(["Quick Links"]);
  await button(page, "Remove: example.com/docs").click();
  await expect(panel(other)).toContainText("No links yet.");
});

test("an example runs with no model, and Recent lists the chat until it is cleared", async ({
  app,
  chat,
  page,
  openTab,
  consoleErrors,
}) => {
  consoleErrors.allow(CONNECTION_LOST);
  await chat.open();
  await chat.send("Plan the garden");
  await expect(button(page, "Retry")).toBeVisible();
  await app.restart({ config: null });
  await chat.reload();
  const other = (await openTab()).page;
  await button(page, "Panels").click();
  await page.getByRole("searchbox", { name: "Search commands" }).fill("recents");
  await checkAccessibility(page);
  await button(menu(page), "show recents").click();
  await expect(menu(page)).toBeHidden();
  await expect(page.locator(".user-message").last()).toHaveText("Recent: show recents");
  await expect(panel(other).getByRole("link", { name: "Plan the garden" })).toBeVisible();
  await button(panel(page), "Clear").click();
  await button(page.getByRole("dialog"), "Clear").click();
  await expect(panel(other).getByRole("link")).toHaveCount(0);
});

test("on a phone the dock is a sheet that waits to be opened", async ({ chat, page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await chat.open();
  await show(page, "Task Board");
  await expect(button(page, "Open the dock")).toBeInViewport({ ratio: 1 });
  await expect(panel(page)).toBeHidden();
  await button(page, "Open the dock").click();
  await fillIn(page, "Add a task", "Title", "Paint");
  await checkAccessibility(page);
  await button(page, "Back to the chat").click();
  await expect(button(page, "Open the dock")).toBeFocused();
  await chat.reload();
  await expect(panel(page)).toBeHidden();
});

test("a manifest of another version is listed with the reason", async ({ app, chat, page }) => {
  mkdirSync(path.join(app.dataDir, "panels"), { recursive: true });
  writeFileSync(path.join(app.dataDir, "panels/x.json"), JSON.stringify(notes({ version: "2.0" })));
  await chat.open();
  await button(page, "Panels").click();
  await expect(menu(page).locator(".panels-ignored")).toContainText(/x\.json.*2\.0/);
  await expect(page.getByRole("switch", { name: "Show Notes" })).toHaveCount(0);
});

test("a custom panel's content stays text, and the panel can be removed", async ({ app, chat, page }) => {
  const markup = "<script>alert(1)</script>";
  const viewPanelContent = { type: "list", items: [{ text: markup, href: "javascript:alert(1)" }] };
  const service = createServer((_, response) => {
    response.setHeader("content-type", "application/json").end(JSON.stringify({ viewPanelContent }));
  });
  await new Promise<void>((listening) => service.listen(0, "127.0.0.1", listening));
  try {
    await chat.open();
    const endpoint = `http://127.0.0.1:${(service.address() as AddressInfo).port}`;
    await app.api("POST", "/api/panels", notes({ endpoint, viewIntent: "list" }));
    await show(page, "Notes");
    await expect(panel(page).getByRole("listitem")).toHaveText(markup);
    await expect(panel(page).locator("script, a")).toHaveCount(0);

    await button(page, "Panels").click();
    await button(page, "Remove Notes").click();
    await button(page.getByRole("dialog", { name: "Remove this panel?" }), "Remove").click();
    await expect(page.getByRole("region", { name: "Dock" })).toBeHidden();
  } finally {
    service.close();
  }
});

test("a panel shows text, Markdown and tables, waits for a command, and recovers from a failure", async ({
  app,
  chat,
  page,
  consoleErrors,
}) => {
  consoleErrors.allow(/status of 502.*use_panel/);
  const refresh = { label: "Refresh", intentName: "list" };
  let content: object | undefined;
  let clicked = Promise.resolve();
  const service = createServer((_, response) => {
    // The panel also loads by itself, and that answer must not take away the button that is about to be clicked.
    void Promise.allSettled([clicked]).then(() => {
      response.writeHead(content ? 200 : 500, { "content-type": "application/json" });
      response.end(JSON.stringify({ viewPanelContent: { ...content, actions: [refresh] } }));
    });
  });
  await new Promise<void>((listening) => service.listen(0, "127.0.0.1", listening));
  const serve = async (next: object | undefined, action = "Refresh"): Promise<void> => {
    content = next;
    clicked = button(panel(page), action).click();
    await clicked;
  };
  try {
    await chat.open();
    const endpoint = `http://127.0.0.1:${(service.address() as AddressInfo).port}`;
    // An intent that writes is never taken for the view.
    await app.api("POST", "/api/panels", notes({ endpoint }, "write"));
    await show(page, "Notes");
    await expect(panel(page)).toContainText("Nothing to show yet.");
    await serve({ type: "text", text: "<b>One</b>\n  Two" }, "show notes");
    await button(page, "Allow once").click();
    await expect(panel(page).locator(".panel-text")).toHaveJSProperty("innerText", "<b>One</b>\n  Two");

    await serve({ type: "markdown", text: "## Plan\n\n**Ship** <i>it</i>, then see [the jobs](/?applet=jobs)." });
    await expect(panel(page).getByRole("heading", { name: "Plan" })).toBeVisible();
    await expect(panel(page).locator(".markdown p")).toHaveText("Ship <i>it</i>, then see the jobs.");
    await panel(page).getByRole("link", { name: "the jobs" }).click();
    await button(page, "Close Jobs").click();

    await serve({ type: "table", columns: ["Name", "Notes"], rows: [["Paint", "long".repeat(60)]] });
    await expect(panel(page).getByRole("columnheader")).toHaveText(["Name", "Notes"]);
    await expect(panel(page).getByRole("cell").first()).toHaveText("Paint");
    expect(await panel(page).evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
    await checkAccessibility(page);

    await serve(undefined);
    await expect(panel(page).getByRole("alert")).toContainText("500");
    await expect(panel(page).getByRole("table")).toBeVisible();
    await serve({ type: "table", columns: ["Name"], rows: [], emptyText: "No notes." }, "Try again");
    await expect(panel(page)).toContainText("No notes.");
    await expect(panel(page).getByRole("alert")).toHaveCount(0);

    content = undefined;
    await app.api("POST", "/api/panels", notes({ endpoint, viewIntent: "list" }));
    await chat.reload();
    await expect(panel(page).getByRole("alert")).toContainText("500");
    await serve({ type: "text", text: "Back again" }, "Try again");
    await expect(panel(page)).toContainText("Back again");
    await expect(panel(page).getByRole("alert")).toHaveCount(0);
  } finally {
    service.close();
  }
});
