import type { Locator, Page } from "@playwright/test";
import { button, expect, field, picture, test } from "../support";

const approval = (page: Page): Locator => page.getByRole("group", { name: "Approval" });

test("a checklist stays current, calls fold, and a question survives a reload", async ({ chat, model, page }) => {
  await chat.open();
  const list = (first: string, second: string): object => ({
    items: [
      { text: "Look around", status: first },
      { text: "Choose a colour", status: second },
    ],
  });
  model.toolCall("todo", list("in_progress", "pending"));
  model.toolCalls(Array.from({ length: 6 }, () => ({ name: "list", arguments: {} })));
  model.toolCall("todo", list("completed", "in_progress"));
  model.toolCall("ask_user", { question: "Which **colour**?", options: ["Red", "Blue"] });
  model.toolCall("ask_user", { question: "Why?" });
  await chat.send("Paint it");
  await expect(page).toHaveTitle(/^Waiting: /);
  await chat.reload();
  await expect(page.getByText("Made 6 look-ups")).toBeVisible();
  const marks = page.getByRole("list", { name: "Checklist" }).getByRole("img");
  await expect(marks).toHaveCount(2);
  await expect(marks.first()).toHaveAccessibleName("Done");
  await picture(page, "question");
  await button(page, "Blue").click();
  await expect(page.getByRole("group", { name: "Question" })).toContainText("Why?");
  await field(page, "Your answer").fill("It is calm");
  await button(page, "Answer").click();
  const answers = (await model.request(5)).toolResults.slice(-2);
  expect(answers).toEqual(["The user answered: Blue", "The user answered: It is calm"]);
  await expect(page).not.toHaveTitle(/^Waiting: /);
});

test("a subagent asks in its parent's chat, and its row opens its transcript", async ({ chat, model, page }) => {
  await chat.open();
  model.toolCall("task", { prompt: "Count to two.", description: "Counting" });
  model.toolCall("shell", { command: "seq 2" }).text("It came to two.").text("All done.");
  await chat.send("Hand it over");
  await expect(approval(page)).toContainText("seq 2");
  await picture(page, "asks");
  await button(approval(page), "Allow once").click();
  await expect(page.getByText("All done.")).toBeVisible();
  await button(page, "Open the subagent").click();
  const dialog = page.getByRole("dialog", { name: "Subagent" });
  await expect(dialog).toContainText("It came to two.");
  await expect(dialog.locator(".receipt")).toContainText("tokens");
  await picture(page, "transcript");
});

test("a background command has a log and a Stop, and a message can steer", async ({ chat, model, page }) => {
  await chat.open();
  model.toolCall("shell", { command: "echo listening; tail -f /dev/null", background: true });
  await chat.send("Serve it");
  await expect(approval(page)).toContainText("It keeps running");
  await chat.send("Keep it short");
  await button(page, "Steer now").click();
  await expect(page.getByText("Joins at the next step")).toBeVisible();
  await button(approval(page), "Allow once").click();
  expect((await model.request(1)).userTexts.at(-1)).toContain("Keep it short");

  const running = page.getByRole("list", { name: "Running in the background" });
  await expect(running).toBeVisible();
  await picture(page, "background");
  await button(running, "Log").click();
  await expect(page.getByRole("dialog", { name: "Log" })).toContainText("listening");
  await page.keyboard.press("Escape");
  await running.getByRole("button", { name: /^Stop/ }).click();
  await expect(running).toBeHidden();
});

test("a page is fetched once its host is allowed, and the end of the turn calls a person back", async ({
  chat,
  model,
  page,
}) => {
  // A headless browser is always in front, and shows no notifications.
  await page.addInitScript(() => {
    document.hasFocus = (): boolean => false;
    function Notification(_: string, { body }: { body: string }): void {
      document.documentElement.dataset.notified = body;
    }
    Object.assign(window, { Notification: Object.assign(Notification, { permission: "granted" }) });
  });
  await chat.open();
  model.toolCall("web_fetch", { url: `${model.baseUrl}/models` });
  await chat.send("Fetch it");
  await expect(approval(page)).toContainText("private network");
  await expect(page.locator("html")).toHaveAttribute("data-notified", "It waits for your answer.");
  await button(approval(page), "Allow once").click();
  expect((await model.request(1)).toolResults[0]).toContain("test-model");
  await expect(page).toHaveTitle(/^Done: /);
  await expect(page.locator("link[rel=icon]")).toHaveAttribute("href", /news/);
  await expect(page.locator("html")).toHaveAttribute("data-notified", "Its turn has ended.");
});
