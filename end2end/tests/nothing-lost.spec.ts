import { button, checkAccessibility, expect, field, test } from "../support";

test("a failed retry keeps the answer, and an edit's answers are stepped through", async ({
  chat,
  model,
  page,
}, info) => {
  await chat.open();
  model.text("The good answer.");
  await chat.send("go $notes now");
  await expect(page.locator(".answer")).toContainText("The good answer.");
  model.error(400, { error: { message: "No." } });
  await button(page, "Retry").dblclick();
  await expect(page.locator(".earlier-answer")).toContainText("The good answer.");
  await page.screenshot({ path: info.outputPath("kept.png") });

  await button(page, "Edit message").click();
  await field(page, "Edited message").fill("go $lists now");
  await expect(page.locator(".message-editor-items button")).toHaveText(["lists"]);
  model.text("The edited answer.");
  await button(page, "Resend").click();
  await expect(page.locator(".answer")).toContainText("The edited answer.");
  expect(model.requests.at(-1)?.userTexts.join()).toMatch(/"lists" was invoked/);
  expect(model.requests.at(-1)?.userTexts.join()).not.toMatch(/"notes" was invoked/);
  await chat.reload();
  await button(page, "Earlier answer").click();
  await expect(page.locator(".earlier-answer")).toContainText(/go \$notes now.*The good answer/);
  await expect(page.getByText("The edited answer.")).toBeHidden();
});

test("each tab gets its own new chat, and a draft outlasts a visit to Settings", async ({
  app,
  chat,
  context,
  page,
}) => {
  await chat.open();
  await chat.composer.fill("My question");
  const other = await context.newPage();
  await other.goto(app.origin);
  await expect(other.locator("html")).toHaveAttribute("data-hydrated", "true");
  expect(other.url()).not.toBe(page.url());
  await expect(other.getByRole("textbox", { name: "Message", exact: true })).toBeEmpty();

  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: /^Edit/ }).first().click();
  await field(page, "System prompt").fill("Unsaved");
  await page.getByRole("link", { name: "Usage" }).click();
  await button(page.getByRole("dialog"), "Discard").click();
  await button(page, "New chat").click();
  await expect(chat.composer).toHaveValue("My question");
});

test("the list is paged and searched, and many chats are deleted at once", async ({ app, chat, page }, info) => {
  for (let number = 0; number < 105; number++) {
    const { sessionId } = await app.api<{ sessionId: string }>("POST", "/api/sessions", {});
    await app.api("PATCH", `/api/sessions/${sessionId}/attributes`, {
      title: number ? `Run ${number}` : "Öl wechseln",
    });
  }
  await chat.open();
  const rows = page.getByRole("navigation", { name: "Chats" }).getByRole("listitem");
  await expect(rows).toHaveCount(100);
  await page.getByLabel("Search chats").fill("öl");
  await expect(rows).toHaveText(["Öl wechseln"]);
  await page.getByLabel("Search chats").clear();
  await button(page, "Show older chats").click();
  await expect(rows).toHaveCount(105);

  await page.goto(`${app.origin}/settings/chats`);
  await expect(page.getByText("105 chats")).toBeVisible();
  await field(page, "Title has").fill("run");
  await expect(page.getByText("104 chats")).toBeVisible();
  await button(page, "Select all").click();
  await checkAccessibility(page);
  await page.screenshot({ path: info.outputPath("many.png") });
  await button(page, "Delete 104 chats").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect
    .poll(async () => (await app.api<{ sessions: unknown[] }>("GET", "/api/sessions")).sessions.length)
    .toBe(1);
  await expect(rows).toHaveText(["Öl wechseln"]);
});
