import type { Locator, Page } from "@playwright/test";
import { button, chooseModel, DEFAULT_REPLY, expect, test } from "../support";

const conversation = (page: Page): Locator => page.getByRole("region", { name: "Conversation" });
const paragraphs = (from: number, to: number): string =>
  Array.from({ length: to - from + 1 }, (_, index) => `Paragraph ${from + index}.\n\n`).join("");

test("an answer streams into two tabs", async ({ chat, model, openTab, page }) => {
  await chat.open();
  const other = await openTab();
  const reply = model.held().send("First half,");
  await chat.send("Hello there");

  for (const tab of [page, other.page]) {
    await expect(tab.locator(".user-message")).toHaveText(["Hello there"]);
    await expect(tab.locator(".answer .markdown")).toHaveText(["First half,"]);
  }
  reply.send(" second half.").finish();
  for (const tab of [page, other.page]) {
    await expect(tab.locator(".receipt")).toHaveText("150 tokens");
    await expect(tab.locator(".answer .markdown")).toHaveText(["First half, second half."]);
    await expect(tab.getByText("The answer is complete.")).toBeAttached();
  }
  expect(model.requests.map((request) => request.userTexts)).toEqual([["Hello there"]]);
  await expect(chat.composer).toHaveValue("");
});

test("an answer shows Markdown that can be copied, folded thinking and calls, and a receipt", async ({
  app,
  chat,
  context,
  model,
  page,
}) => {
  const markdown = "Some **bold** words.\n\n| Fruit | Count |\n|---|---|\n| Pear | 2 |\n\n```rust\nfn main() {}\n```";
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await chat.open();
  model.text(markdown.slice(0, 9), markdown.slice(9, 40), markdown.slice(40));
  await chat.send("Show me");

  await button(page, "Copy answer").click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(markdown);
  await expect(page.locator(".answer strong")).toHaveText("bold");
  await expect(page.getByRole("cell")).toHaveText(["Pear", "2"]);
  await expect(page.locator(".answer pre")).toHaveText("fn main() {}");

  await app.api("PATCH", `/api/sessions/${chat.sessionId}/attributes`, { addSkillIds: ["lists", "notes"] });
  await expect(button(page, "Skills (2)")).toBeVisible();
  model.toolCall("read_skill", { id: "lists" }).thinking("One item a line.", "Milk");
  await chat.send("Add milk");

  await expect(page.locator(".receipt").last()).toHaveText("lists read · notes not used · 300 tokens");
  await expect(page.getByText("One item a line.")).toBeHidden();
  await conversation(page).getByText("Thinking").click();
  await expect(page.getByText("One item a line.")).toBeVisible();
  await page.getByText("read_skill lists").click();
  await expect(page.getByText("Put each item on its own line")).toBeVisible();
  await page.locator(".receipt summary").last().click();
  await expect(page.getByText("240 in · 60 out")).toBeVisible();
});

test("Enter sends, but not with Shift, in an input method or past the limit", async ({
  chat,
  context,
  model,
  page,
}) => {
  await context.grantPermissions(["clipboard-write"]);
  await chat.open();
  await chat.composer.fill("one");
  await chat.composer.press("Shift+Enter");
  await chat.composer.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await chat.composer.pressSequentially("two");
  await chat.composer.press("Enter");
  expect((await model.request()).userTexts).toEqual(["one\ntwo"]);
  await expect(button(page, "Retry")).toBeVisible();

  // Under the limit in characters, and over it in bytes.
  const text = `${"é".repeat(70)}\n`.repeat(7500);
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await chat.composer.press("ControlOrMeta+v");
  await chat.composer.press("Enter");
  await expect(page.getByRole("alert")).toContainText("too long");
  expect((await chat.composer.inputValue()) === text, "the draft is kept whole").toBe(true);
  await chat.composer.clear();
});

test("the button and Escape each stop a turn and keep its words", async ({ chat, model, page }) => {
  await chat.open();
  const kept: string[] = [];
  for (const [words, stop] of [
    ["Up to the key", () => page.keyboard.press("Escape")],
    ["Up to the button", () => button(page, "Stop").click()],
  ] as const) {
    const reply = model.held().send(words);
    await chat.send("Go on");
    await expect(page.getByText(words)).toBeVisible();

    await stop();
    await reply.closed();
    kept.push(words);
    await expect(page.locator(".turn").last().getByText("Interrupted")).toBeVisible();
    await expect(page.locator(".answer .markdown")).toHaveText(kept);
    await expect(button(page, "Stop")).toBeHidden();
  }
});

test("Retry replaces a provider's error, and then an answer with the model chosen since", async ({
  chat,
  model,
  page,
}) => {
  await chat.open();
  model.error(400, { error: { message: "The moon is in the wrong phase." } });
  await chat.send("Question");
  await expect(page.locator(".answer .callout")).toContainText("The moon is in the wrong phase.");

  await button(page, "Retry").click();
  await expect(page.getByText(DEFAULT_REPLY)).toBeVisible();
  await expect(page.locator(".answer .callout")).toBeHidden();
  await expect(page.locator(".user-message")).toHaveText(["Question"]);
  await expect(button(page, "Retry")).toBeVisible();

  model.text("Another try.");
  await chooseModel(page, "other-model");
  await button(page, "Retry").click();
  await expect(page.locator(".answer .markdown")).toHaveText(["Another try."]);
  const retried = await model.request(2);
  expect(retried.model).toBe("other-model");
  expect(retried.messages).toEqual([{ role: "user", content: "Question" }]);
});

test("a message waits for the change before it, and later ones queue and can be taken back", async ({
  chat,
  model,
  page,
}) => {
  await chat.open();
  const reply = model.held().send("Working");
  let release = (): void => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/api/fn/update_attributes", (route) => released.then(() => route.continue()));

  await chooseModel(page, "other-model");
  await chat.send("first");
  await expect(page.getByText("Sending…")).toBeVisible();
  release();
  for (const text of ["second", "third"]) await chat.send(text);
  await expect(page.locator(".queued .user-message")).toHaveText(["second", "third"]);
  expect((await model.request(0)).model).toBe("other-model");

  await button(page, "Remove from queue").first().click();
  await expect(page.locator(".queued .user-message")).toHaveText(["third"]);
  reply.finish();
  await expect(page.locator(".answer .markdown")).toHaveText(["Working", DEFAULT_REPLY]);
  expect((await model.request(1)).userTexts).toEqual(["first", "third"]);
});

test("the view follows the answer until the reader scrolls up", async ({ chat, model, page }) => {
  await chat.open();
  const reply = model.held().send(paragraphs(1, 60));
  await chat.send("A long one");
  await expect(page.getByText("Paragraph 60.")).toBeInViewport();

  await conversation(page).hover();
  await page.mouse.wheel(0, -500);
  await expect(button(page, "Jump to latest")).toBeVisible();
  const scrollTop = (): Promise<number> => conversation(page).evaluate((element) => element.scrollTop);
  const place = await scrollTop();
  reply.send(paragraphs(61, 90)).finish();
  await expect(button(page, "Retry")).toBeAttached();
  expect(await scrollTop()).toBe(place);

  await button(page, "Jump to latest").click();
  await expect(page.getByText("Paragraph 90.")).toBeInViewport();
  await expect(button(page, "Jump to latest")).toBeHidden();
});

test("earlier messages load above the reader's place", async ({ app, chat, page }) => {
  const texts = Array.from({ length: 55 }, (_, index) => `Message ${index + 1}`);
  const { sessionId } = await app.api<{ sessionId: string }>("POST", "/api/sessions", {});
  for (const text of texts) await app.api("POST", `/api/sessions/${sessionId}/messages`, { text });
  const settled = async (): Promise<number> => {
    const { events } = await app.api<{ events: { type: string }[] }>("GET", `/api/sessions/${sessionId}/events`);
    return events.filter(({ type }) => type === "turn_settled").length;
  };
  await expect.poll(settled).toBe(texts.length);
  await chat.open(sessionId);
  await expect(page.locator(".turn .user-message").last()).toHaveText("Message 55");
  await expect(page.locator(".turn").last().getByRole("button", { name: "Retry" })).toBeVisible();

  await expect(page.locator(".turn")).toHaveCount(25);
  await expect(page.getByText("Message 55")).toBeInViewport();
  await button(page, "Show earlier messages").scrollIntoViewIfNeeded();
  const oldest = conversation(page).getByText(await page.locator(".user-message").first().innerText(), { exact: true });
  const top = async (): Promise<number> => (await oldest.boundingBox())!.y;
  const [place, count] = [await top(), await page.locator(".turn").count()];
  await button(page, "Show earlier messages").click();
  await expect(page.locator(".turn")).not.toHaveCount(count);
  await expect.poll(async () => Math.abs((await top()) - place)).toBeLessThan(2);
  await expect(page.locator(".user-message")).toHaveText(texts.slice(-(await page.locator(".turn").count())));
});

test("hostile text stays text, live and after a reload", async ({ chat, model, page }) => {
  const hostile = `</script></title><img src=x onerror="alert(1)"><b>bold</b>`;
  await chat.open();
  model.toolCall("read_skill", { id: hostile }).thinking(hostile, `Look: ${hostile}`);
  await chat.send(hostile);
  await expect(button(page, "Retry")).toBeVisible();

  const expectText = async (): Promise<void> => {
    await expect(page.locator(".user-message")).toHaveText(hostile);
    await expect(page.locator(".tool-summary")).toHaveText(`read_skill ${hostile}`);
    await expect(page.locator(".answer .markdown")).toHaveText(`Look: ${hostile}`);
    await expect(page).toHaveTitle(/^<\/script><\/title><img/);
    await expect(page.locator("img[src=x], b")).toHaveCount(0);
  };
  await expectText();
  await chat.reload();
  await expectText();
});
