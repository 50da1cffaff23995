import type { Locator, Page } from "@playwright/test";
import { checkAccessibility, DEFAULT_REPLY, expect, test, type ChatPage } from "../support";

const sidebar = (page: Page): Locator => page.getByRole("navigation", { name: "Chats" });
const links = (page: Page): Locator => sidebar(page).getByRole("link");

async function ask(chat: ChatPage, text: string): Promise<void> {
  await chat.send(text);
  await expect(chat.page.getByRole("button", { name: "Retry" })).toBeVisible();
}

async function newChat(chat: ChatPage): Promise<void> {
  const before = chat.page.url();
  await sidebar(chat.page).getByRole("button", { name: "New chat", exact: true }).click();
  await expect(chat.page).not.toHaveURL(before);
  await chat.ready();
}

async function rowAction(page: Page, action: string, title: string): Promise<void> {
  await sidebar(page).getByRole("listitem").filter({ hasText: title }).hover();
  await page.getByRole("button", { name: `${action} ${title}` }).click();
}

test("each chat has a title, a row and an address of its own", async ({ app, chat, consoleErrors, page }) => {
  await chat.open();
  await expect(page.getByText("Your chats will appear here.")).toBeVisible();
  await ask(chat, "Plan the garden");
  const garden = page.url();
  await newChat(chat);
  await expect(page.locator(".turn")).toHaveCount(0);
  await ask(chat, "Fix the fence");

  await expect(sidebar(page).getByRole("heading")).toHaveText(["project"]);
  await expect(links(page)).toHaveText(["Fix the fence", "Plan the garden"]);
  await links(page).last().click();
  await expect(page).toHaveURL(garden);
  await expect(page).toHaveTitle("Plan the garden · Skilldock");
  await expect(page.locator(".user-message")).toHaveText(["Plan the garden"]);
  await expect(links(page).last()).toHaveAttribute("aria-current", "page");
  await page.goBack();
  await expect(page.locator(".user-message")).toHaveText(["Fix the fence"]);

  const search = page.getByRole("searchbox", { name: "Search chats" });
  await search.fill("GARDEN plan");
  await expect(sidebar(page).locator(".session a")).toHaveText(["Plan the garden"]);
  await search.fill("pond");
  await expect(page.getByText("No title or message has these words.")).toBeVisible();
  await expect(links(page)).toHaveCount(0);
  await search.clear();
  await expect(links(page)).toHaveText(["Fix the fence", "Plan the garden"]);

  // An unknown address offers a way back.
  consoleErrors.allow(/status of 404/);
  await page.goto(`${app.origin}/nowhere`);
  await expect(page.getByRole("heading", { name: "Page not found" })).toBeVisible();
  await page.getByRole("button", { name: "Start a chat", exact: true }).click();
  await chat.ready();
});

test("a turn goes on, and is marked, while another chat is open", async ({ chat, model, page }) => {
  await chat.open();
  const reply = model.held().send("One,");
  await chat.send("Count");
  await expect(page.getByText("One,")).toBeVisible();
  await newChat(chat);
  await expect(sidebar(page).getByRole("img", { name: "Answering" })).toBeVisible();

  reply.send(" two,");
  await links(page).click();
  await expect(page.locator(".answer .markdown")).toHaveText(["One, two,"]);
  reply.send(" three.").finish();
  await expect(sidebar(page).getByRole("img", { name: "Answering" })).toBeHidden();
  await expect(page.locator(".answer .markdown")).toHaveText(["One, two, three."]);
});

test("a rename reaches every tab, and so does a deletion, which asks first", async ({ chat, openTab, page }) => {
  await chat.open();
  await ask(chat, "Plan the garden");
  const other = await openTab();
  const field = page.getByRole("textbox", { name: "Chat title" });
  const heading = page.getByRole("heading", { level: 1 }).getByRole("button");

  await heading.click();
  await field.fill("Never mind");
  await field.press("Escape");
  await expect(heading).toHaveText("Plan the garden");
  await expect(heading).toBeFocused();

  await heading.click();
  await field.fill("Roses");
  await field.press("Enter");
  await expect(links(other.page)).toHaveText(["Roses"]);

  await rowAction(page, "Rename", "Roses");
  await field.fill("Tulips");
  await field.press("Enter");
  await expect(heading).toHaveText("Tulips");
  await expect(other.page).toHaveTitle("Tulips · Skilldock");

  const deleted = page.url();
  await rowAction(page, "Delete", "Tulips");
  await checkAccessibility(page);
  await page.getByRole("dialog").getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByText(DEFAULT_REPLY)).toBeVisible();
  await rowAction(page, "Delete", "Tulips");
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();

  await expect(page).not.toHaveURL(deleted);
  await chat.ready();
  await expect(links(page)).toHaveCount(0);
  await expect(other.page.getByRole("heading", { name: "Chat not found" })).toBeVisible();
  await other.page.reload();
  await other.page.getByRole("button", { name: "Start a chat", exact: true }).click();
  await expect(other.page).not.toHaveURL(deleted);
  await other.ready();
});

test("on a phone the list is a sheet, and the header fits", async ({ chat, page }) => {
  await page.setViewportSize({ width: 390, height: 780 });
  await chat.open();
  await ask(chat, "A title that is far too long to fit in the header of a phone");
  for (const control of await page.locator(".chat-header :is(select, button):visible").all()) {
    await expect(control).toBeInViewport({ ratio: 1 });
  }
  await expect(sidebar(page)).toBeHidden();

  await page.getByRole("button", { name: "Show chats" }).click();
  await expect(page.getByRole("button", { name: "Close the list of chats" })).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(sidebar(page)).toBeHidden();
  await page.getByRole("button", { name: "Show chats" }).click();
  await newChat(chat);
  await expect(sidebar(page)).toBeHidden();
});
