import { readFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import { button, checkAccessibility, DEFAULT_REPLY, expect, test, type App, type ChatPage } from "../support";

const sidebar = (page: Page): Locator => page.getByRole("navigation", { name: "Chats" });
const searchBox = (page: Page): Locator => page.getByRole("searchbox", { name: "Search chats" });
const mark = (page: Page, name: string): Locator => sidebar(page).getByRole("img", { name });
const editor = (page: Page): Locator => page.getByRole("textbox", { name: "Edited message" });
const messages = (page: Page): Locator => page.locator(".turn .user-message");
const answers = (page: Page): Locator => page.locator(".answer .markdown");
const turn = (page: Page, text: string): Locator =>
  page.locator(".turn").filter({ has: page.getByText(text, { exact: true }) });
const numbered = (count: number): string[] => Array.from({ length: count }, (_, index) => `Message ${index + 1}`);

/** Makes a session in which each of `texts` has been answered. */
async function answeredSession(app: App, texts: string[]): Promise<string> {
  const { sessionId } = await app.api<{ sessionId: string }>("POST", "/api/sessions", {});
  for (const text of texts) await app.api("POST", `/api/sessions/${sessionId}/messages`, { text });
  const settled = async (): Promise<number> => {
    const { events } = await app.api<{ events: { type: string }[] }>("GET", `/api/sessions/${sessionId}/events`);
    return events.filter(({ type }) => type === "turn_settled").length;
  };
  await expect.poll(settled).toBe(texts.length);
  return sessionId;
}

async function edit(page: Page, from: string, to: string): Promise<void> {
  await button(turn(page, from), "Edit message").click();
  await editor(page).fill(to);
}

async function download(page: Page, link: string): Promise<{ name: string; text: string }> {
  await button(page, "Export").click();
  const started = page.waitForEvent("download");
  await page.getByRole("link", { name: link }).click();
  const file = await started;
  return { name: file.suggestedFilename(), text: await readFile(await file.path(), "utf8") };
}

/** A headless browser counts every tab as shown. */
async function setHidden({ page }: ChatPage, hidden: boolean): Promise<void> {
  await page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  }, hidden);
}

test("an edited message replaces its turn and later ones in every tab", async ({ app, chat, model, openTab, page }) => {
  model.text("Red.").text("Green.").text("Blue.");
  await chat.open(await answeredSession(app, ["First", "Second", "Third"]));
  const other = await openTab();

  await edit(page, "Second", "Never mind");
  await expect(editor(page)).toHaveAccessibleDescription(/all later messages/);
  await checkAccessibility(page);
  await editor(page).press("Escape");
  await expect(messages(page)).toHaveText(["First", "Second", "Third"]);
  await expect(button(turn(page, "Second"), "Edit message")).toBeFocused();

  const reply = model.held().send("Yellow.");
  await edit(page, "Second", " ");
  await expect(button(page, "Resend")).toBeDisabled();
  await editor(page).fill("Second, reworded");
  await editor(page).press("Enter");
  const request = await model.request(3);
  expect(request.messages.map(({ content }) => content)).toEqual(["First", "Red.", "Second, reworded"]);
  await expect(button(turn(other.page, "First"), "Edit message")).toBeDisabled();
  reply.finish();
  await expect(button(turn(other.page, "First"), "Edit message")).toBeEnabled();
  await chat.reload();
  for (const tab of [page, other.page]) {
    await expect(messages(tab)).toHaveText(["First", "Second, reworded"]);
    await expect(answers(tab)).toHaveText(["Red.", "Yellow."]);
  }
});

test("an edit keeps its files, and a link to the old message leads to its turn or says why not", async ({
  app,
  chat,
  model,
  page,
}) => {
  const { sessionId } = await app.api<{ sessionId: string }>("POST", "/api/sessions", {});
  const items = [{ type: "file", name: "notes.txt", text: "Water the ferns." }];
  await app.api("POST", `/api/sessions/${sessionId}/messages`, { text: "Read this", items });
  await chat.open(sessionId);
  await expect(button(page, "Retry")).toBeVisible();
  await edit(page, "Read this", "Sum this up");
  await button(page, "Resend").click();

  const sent = (await model.request(1)).userTexts.join("\n");
  expect(sent).toContain("Water the ferns.");
  expect(sent).not.toContain("Read this");
  await expect(turn(page, "Sum this up")).toContainText("notes.txt");
  await checkAccessibility(page);

  await page.goto(`${app.origin}/chat/${sessionId}?at=1`);
  await expect(page.locator(".turn.found")).toContainText("Sum this up");
  await page.goto(`${app.origin}/chat/${sessionId}?at=999`);
  await expect(page.getByRole("alert")).toHaveText("That message has since been replaced or removed.");
});

test("a tab stays right when an edit takes more turns than it holds", async ({ app, chat, openTab, page }) => {
  await chat.open(await answeredSession(app, numbered(56)));
  const other = await openTab();
  await button(other.page, "Show earlier messages").click();
  await edit(other.page, "Message 28", "Another way");
  await editor(other.page).press("Enter");

  const kept = [...numbered(27), "Another way"];
  await expect(messages(page)).toHaveText(kept.slice(-25));
  await button(page, "Show earlier messages").click();
  await expect(messages(page)).toHaveText(kept);
  await expect(button(page, "Show earlier messages")).toBeHidden();
});

test("a fork goes on from a turn and leaves the original as it was", async ({ app, chat, model, page }) => {
  model.text("Red.").text("Green.").text("Yellow.");
  await chat.open(await answeredSession(app, ["First", "Second"]));
  await button(turn(page, "First"), "Fork from here").click();
  await expect(page).toHaveTitle("First (fork) · Skilldock");
  await chat.ready();
  await chat.send("Another way");
  await expect(answers(page)).toHaveText(["Red.", "Yellow."]);
  expect((await model.request(2)).userTexts).toEqual(["First", "Another way"]);

  await sidebar(page).getByRole("link", { name: "First", exact: true }).click();
  await expect(messages(page)).toHaveText(["First", "Second"]);
  await expect(answers(page)).toHaveText(["Red.", "Green."]);
});

test("the latest search wins, finds words in any chat and leads to their turn", async ({ app, chat, model, page }) => {
  model.text("Hello.").text("A <b>Heron</b> stood by the pond.");
  await answeredSession(app, numbered(56));
  await chat.open(await answeredSession(app, ["Heron facts", "A finch"]));

  // A slow search does not overwrite a later one.
  let release = (): void => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/api/fn/search", async (route) => {
    if (route.request().postData()?.includes("heron")) await released;
    await route.continue();
  });
  const asked = page.waitForRequest("**/api/fn/search");
  await searchBox(page).fill("heron");
  const slow = await asked;
  await expect(sidebar(page).getByRole("status")).toHaveText("Searching…");
  await searchBox(page).fill("finch");
  await expect(sidebar(page).locator("mark")).toHaveText(["finch"]);
  release();
  await (await slow.response())?.finished();
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await expect(sidebar(page).locator("mark")).toHaveText(["finch"]);
  await checkAccessibility(page);

  await searchBox(page).fill("heron");
  await expect(sidebar(page).locator(".session a")).toHaveText(["Heron facts"]);
  const hits = sidebar(page).locator(".hit");
  await expect(hits).toHaveText([/Heron facts\s*You/, /Message 1\s*Answer\s*A <b>Heron<\/b> stood by the pond\./]);
  await expect(hits.locator("mark")).toHaveText(["Heron", "Heron"]);

  await hits.last().click();
  await expect(page.locator(".turn.found .user-message")).toHaveText("Message 2");
  await expect(turn(page, "Message 2")).toBeInViewport({ ratio: 1 });
  await expect(page.locator(".turn.found")).toHaveCount(0);
  await button(page, "Jump to latest").click();
  await expect(turn(page, "Message 56")).toBeInViewport();
  await hits.last().click();
  await expect(turn(page, "Message 2")).toBeInViewport({ ratio: 1 });
  await chat.reload();
  await expect(turn(page, "Message 2")).toBeInViewport({ ratio: 1 });
});

test("a chat is exported as Markdown and as JSON", async ({ chat, model, page }) => {
  await chat.open();
  await expect(button(page, "Export")).toBeHidden();
  model.text("Plant **roses**.");
  await chat.send("Plan the garden");
  await expect(button(page, "Retry")).toBeVisible();

  const markdown = await download(page, "Export as Markdown");
  expect(markdown.name).toBe("plan-the-garden.md");
  expect(markdown.text).toContain(
    "# Plan the garden\n\n## You\n\nPlan the garden\n\n## coding test-model\n\nPlant **roses**.",
  );
  const json = await download(page, "Export as JSON");
  expect(json.name).toBe("plan-the-garden.json");
  expect(JSON.parse(json.text)).toMatchObject({
    session: { sessionId: chat.sessionId, title: "Plan the garden" },
    events: expect.arrayContaining([
      expect.objectContaining({ type: "user_message", text: "Plan the garden" }),
      expect.objectContaining({ type: "text_done", text: "Plant **roses**." }),
    ]),
  });
  await expect(page.getByRole("link", { name: "Export as JSON" })).toBeHidden();
  await expect(messages(page)).toHaveText(["Plan the garden"]);
});

test("the list marks a chat that runs, needs approval or is unread, and the open one only while hidden", async ({
  app,
  chat,
  model,
  page,
}) => {
  await chat.open();
  const session = (): Promise<unknown> => app.api("GET", `/api/sessions/${chat.sessionId}`);
  await sidebar(page).evaluate((list) => {
    const noteMark = (): unknown => list.querySelector("[aria-label=Unread]") && list.setAttribute("data-flashed", "");
    new MutationObserver(noteMark).observe(list, { subtree: true, childList: true, attributeFilter: ["aria-label"] });
  });
  await chat.send("First");
  await expect(button(page, "Retry")).toBeVisible();
  await expect.poll(session).toMatchObject({ unread: false });
  await expect(sidebar(page)).not.toHaveAttribute("data-flashed");

  await setHidden(chat, true);
  await chat.send("Second");
  await expect(answers(page)).toHaveText([DEFAULT_REPLY, DEFAULT_REPLY]);
  await expect(mark(page, "Unread")).toBeVisible();
  expect(await session()).toMatchObject({ unread: true });
  await setHidden(chat, false);
  await expect(mark(page, "Unread")).toBeHidden();
  await expect.poll(session).toMatchObject({ unread: false });

  // Another chat.
  const reply = model.held();
  const { sessionId } = await app.api<{ sessionId: string }>("POST", "/api/sessions", {});
  await app.api("POST", `/api/sessions/${sessionId}/messages`, { text: "Say hello" });
  const row = sidebar(page).getByRole("link", { name: "Say hello" });
  const marks = row.getByRole("img");
  await expect(marks).toHaveAccessibleName("Answering");

  reply.callTool({ name: "shell", arguments: { command: "echo hello" } }).finish();
  await expect(marks).toHaveAccessibleName("Needs approval");
  await chat.reload();
  await expect(marks).toHaveAccessibleName("Needs approval");
  await checkAccessibility(page);

  await app.api("POST", `/api/sessions/${sessionId}/control`, { action: "cancel" });
  await expect(marks).toHaveAccessibleName("Unread");
  await row.click();
  await expect(marks).toHaveCount(0);
  await expect.poll(() => app.api("GET", `/api/sessions/${sessionId}`)).toMatchObject({ unread: false });
});
