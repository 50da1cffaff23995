import { mkdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import { DEFAULT_REPLY, SAMPLE_SKILLS, checkAccessibility, expect, test } from "../support";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const TONE = SAMPLE_SKILLS["writing/tone"].body;

interface Upload {
  name: string;
  mimeType: string;
  buffer: Buffer;
}

const upload = (name: string, content: string | Buffer): Upload => ({
  name,
  mimeType: "application/octet-stream",
  buffer: Buffer.from(content),
});
const image = upload("dot.png", Buffer.from(PNG, "base64"));

const options = (page: Page): Locator => page.getByRole("listbox", { name: "Matching" }).getByRole("option");
const chips = (page: Page): Locator => page.getByRole("list", { name: "To send" }).getByRole("listitem");
const sentItems = (page: Page): Locator => page.getByRole("list", { name: "Included" }).getByRole("listitem");

async function pick(page: Page, ...files: Upload[]): Promise<void> {
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Attach", exact: true }).click();
  await (await chooser).setFiles(files);
}

/** Fires the event that a browser fires when a file is pasted, dragged or dropped. */
async function carry(target: Locator, type: "paste" | "dragover" | "drop", file: Upload): Promise<void> {
  await target.evaluate(
    (element, { type, name, bytes }) => {
      const data = new DataTransfer();
      data.items.add(new File([new Uint8Array(bytes)], name));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      element.dispatchEvent(type === "paste" ? new ClipboardEvent(type, init) : new DragEvent(type, init));
    },
    { type, name: file.name, bytes: [...file.buffer] },
  );
}

test("$skill puts its body into the conversation, and the selection stays", async ({ app, chat, model, page }) => {
  await chat.open();
  await chat.composer.pressSequentially("🙂 Use $ton");
  await expect(options(page)).toHaveText([/^tone/]);
  await expect(chat.composer).toHaveAttribute("aria-activedescendant", "completion-0");
  await checkAccessibility(page);
  await chat.composer.press("Enter");
  await chat.composer.pressSequentially("here");
  await expect(chat.composer).toHaveValue("🙂 Use $tone here");
  await expect(chips(page)).toHaveText(["tone"]);
  await chat.composer.press("Enter");
  expect((await model.request(0)).userTexts.join()).toContain(TONE);
  await expect(sentItems(page)).toHaveText(["tone"]);
  await expect(chips(page)).toHaveCount(0);

  await chat.send("And now without naming it");
  expect(JSON.stringify((await model.request(1)).body)).toContain("Prefer the shorter word.");
  const session = await app.api<{ attributes: { selectedSkillIds: string[] } }>(
    "GET",
    `/api/sessions/${chat.sessionId}`,
  );
  expect(session.attributes.selectedSkillIds).toEqual([]);
});

test("a chip follows its word, one that is removed is not sent, and @file sends a file", async ({
  app,
  chat,
  model,
  page,
}) => {
  mkdirSync(path.join(app.workingDir, "docs"));
  writeFileSync(path.join(app.workingDir, "docs/launch plan.md"), "We ship on Friday.");
  await chat.open();
  await chat.composer.fill("$tone and $lists, please");
  await expect(chips(page)).toHaveText(["tone", "lists"]);
  await chat.composer.fill("$tone and $");
  await expect(chips(page)).toHaveText(["tone"]);
  await chat.composer.press("ArrowDown");
  await chat.composer.press("Tab");
  await expect(chat.composer).toHaveValue("$tone and $review-diff ");
  await page.getByRole("button", { name: "Remove tone" }).click();
  await chat.composer.pressSequentially("go");
  await chat.composer.press("Enter");
  const sent = (await model.request()).userTexts.join();
  expect(sent).toContain(SAMPLE_SKILLS["code/review-diff"].body);
  expect(sent).not.toContain(TONE);
  await expect(chat.composer).toHaveValue("");

  await chat.composer.pressSequentially("Read @laun");
  await options(page).filter({ hasText: "launch plan.md" }).click();
  await expect(chat.composer).toHaveValue('Read @"docs/launch plan.md" ');
  await expect(chips(page)).toHaveText(["docs/launch plan.md"]);
  await page.keyboard.press("Enter");
  expect((await model.request(1)).userTexts.join()).toContain("We ship on Friday.");
});

test("what only looks like a skill stays text, and Escape closes the list but not the turn", async ({
  app,
  chat,
  model,
  page,
}) => {
  app.skills.write("home", { description: "Tidy the house." });
  app.skills.write("rules", "---\nname: rules\ndescription: House rules.\nuser-invocable: false\n---\nBe kind.\n");
  writeFileSync(path.join(app.workingDir, "example.com"), "");
  await chat.open();
  await chat.composer.fill("$");
  await expect(options(page)).toHaveCount(6);
  const texts = ["It costs $5", "cd $HOME", "a$tone", "run `$tone", "ask ann@example.com", "follow $rules"];
  for (const [index, text] of texts.entries()) {
    await chat.send(text);
    expect((await model.request(index)).userTexts.at(-1)).toBe(text);
  }

  // A skill that is typed out with the list closed still counts, and shows in the queue.
  const reply = model.held().send("Working");
  await chat.send("First");
  await expect(page.getByText("Working", { exact: true })).toBeVisible();
  await chat.composer.fill("$ton");
  await expect(options(page)).toHaveCount(1);
  await chat.composer.press("Escape");
  await chat.composer.press("e");
  await expect(options(page)).toHaveCount(0);
  await chat.composer.press("Enter");
  await expect(page.locator(".queued").getByRole("listitem")).toHaveText(["tone"]);
  reply.send(" to the end").finish();
  expect((await model.request(texts.length + 1)).messages.at(-2)?.content).toBe("Working to the end");
});

test("pasted and dropped files are sent once uploaded, and too large or too many are refused", async ({
  app,
  chat,
  model,
  page,
}) => {
  await chat.open();
  await carry(chat.composer, "paste", image);
  await expect(chips(page).getByRole("img", { name: "dot.png" })).toHaveJSProperty("naturalWidth", 1);

  let release = (): void => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/attachments*", (route) => released.then(() => route.continue()));
  const notes = upload("notes.txt", "Buy crème fraîche.");
  await carry(page.getByRole("main"), "dragover", notes);
  await expect(page.getByText("Drop files to attach")).toBeVisible();
  await carry(page.getByRole("main"), "drop", notes);
  await expect(page.getByRole("progressbar", { name: "Uploading notes.txt" })).toBeVisible();
  await chat.composer.press("Enter");
  await expect(page.getByRole("button", { name: "Send", exact: true })).toHaveAttribute("aria-busy", "true");
  release();

  const request = await model.request();
  expect(request.userTexts.join()).toContain("Buy crème fraîche.");
  expect(JSON.stringify(request.body)).toContain(`data:image/png;base64,${PNG}`);
  await expect(page.getByText(DEFAULT_REPLY)).toBeVisible();
  await expect(sentItems(page).getByRole("link", { name: "dot.png" })).toHaveAttribute("href", /\/contents\/\w+/);
  await checkAccessibility(page);

  const [huge, small] = ["huge.zip", "ok.txt"].map((name) => path.join(app.dir, name)) as [string, string];
  for (const file of [huge, small]) writeFileSync(file, "a");
  truncateSync(huge, 100 * 1024 * 1024 + 1);
  await page.locator("input[type=file]").setInputFiles([huge, small]);
  await expect(page.getByRole("alert")).toHaveText("huge.zip was not attached. A file may have 100 MB.");
  await expect(chips(page)).toHaveText(["ok.txt"]);

  await pick(page, ...Array.from({ length: 21 }, (_, index) => upload(`${index}.txt`, `File ${index}`)));
  await expect(page.getByRole("alert")).toHaveText("A message may have 20 skills and files. 2 files did not fit.");
  await expect(chips(page).getByRole("link")).toHaveCount(20);
});

test("chips survive a reload, and come back when the message is refused", async ({ app, chat, model, page }) => {
  const file = path.join(app.workingDir, "plan.md");
  writeFileSync(file, "A draft.");
  await chat.open();
  await chat.composer.fill("$tone for @plan");
  await options(page).filter({ hasText: "plan.md" }).click();
  await expect(chips(page)).toHaveCount(2);
  await pick(page, upload("notes.txt", "Buy milk."));
  await expect(chips(page).getByRole("link")).toHaveCount(1);
  const before = await chips(page).allTextContents();
  await chat.reload();
  await expect(chips(page)).toHaveText(before);

  rmSync(file);
  await chat.composer.press("Enter");
  await expect(page.getByRole("alert")).toContainText("The message was not sent.");
  await expect(chat.composer).toHaveValue("$tone for @plan.md ");
  await expect(chips(page)).toHaveText(before);
  writeFileSync(file, "We ship on Friday.");
  await chat.composer.press("Enter");
  const sent = (await model.request()).userTexts.join();
  for (const part of [TONE, "We ship on Friday.", "Buy milk."]) expect(sent).toContain(part);
});
