import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import { button, checkAccessibility, chooseModel, expect, test } from "../support";
import { SkillsMenu } from "../support/skills-menu";

const dialog = (page: Page): Locator => page.getByRole("dialog", { name: "Compare answers" });
const part = (page: Page, name: string): Locator => dialog(page).getByRole("region", { name, exact: true });
const answers = (page: Page): Locator => page.locator(".turn .answer .markdown");
const tryButtons = (page: Page): Locator => button(page, "Try with different skills");
const chats = (page: Page): Locator => page.locator('nav[aria-label="Chats"] a[href^="/chat/"]');

test("a replay has the same history and other skills, works in a copy, and can be kept", async ({
  app,
  chat,
  model,
  page,
}) => {
  const file = path.join(app.workingDir, "plan.txt");
  writeFileSync(file, "untouched");
  model.text("Red.").text("Green.").text("Blue.");
  await chat.open();
  const source = chat.sessionId;
  const menu = new SkillsMenu(page);
  await menu.select("notes");
  for (const [index, text] of ["First", "Second", "Third"].entries()) {
    await chat.send(text);
    await expect(tryButtons(page)).toHaveCount(index + 1);
  }
  await menu.select("lists");

  await tryButtons(page).nth(1).click();
  const [original, replay] = [part(page, "Original"), part(page, "Replay")];
  await expect(original).toContainText("Green.");
  await button(replay, "Skills (1)").click();
  await menu.checkbox("notes").uncheck();
  await menu.checkbox("tone").check();
  await menu.inline.check();
  await menu.close();
  await chooseModel(replay, "other-model");

  const stopped = model.held().send("Half a thought");
  await button(replay, "Run").click();
  await expect(replay).toContainText("Half a thought");
  await expect(button(replay, "Keep this one")).toBeDisabled();
  await button(replay, "Stop").click();
  await stopped.closed();
  await expect(replay).toContainText("Interrupted");

  model.toolCall("shell", { command: "echo ed >> plan.txt; cat plan.txt" }).text("Olive.");
  await button(replay, "Run again").click();
  await expect(replay).toContainText("Olive.");
  const request = await model.request(4);
  expect(request.messages.map(({ content }) => content)).toEqual(["First", "Red.", "Second"]);
  expect(request.model).toBe("other-model");
  expect(request.systemPrompt).toContain("Prefer the shorter word.");
  expect(request.systemPrompt).not.toContain("dated notes");
  expect((await model.request(5)).toolResults[0]).toBe("untoucheded\n");
  expect(readFileSync(file, "utf8")).toBe("untouched");

  await expect(original.locator(".receipt")).toContainText(/notes not used.*test-model.*120 in · 30 out.*Time/);
  await expect(replay.locator(".receipt")).toContainText(/tone inlined.*other-model.*240 in · 60 out.*Time/);
  await expect(part(page, "What differs").locator(".compare-fact")).toHaveText([
    "other-model other model",
    "tone added",
    "notes removed",
  ]);
  await checkAccessibility(page);
  await expect(chats(page)).toHaveCount(1);

  await button(replay, "Keep this one").click();
  await expect(answers(page)).toHaveText(["Red.", "Olive."]);
  await chat.ready();
  await expect(chats(page)).toHaveCount(2);
  await chat.send("Fourth");
  const next = await model.request(6);
  expect(next.model).toBe("other-model");
  expect(next.systemPrompt).toContain("Prefer the shorter word.");
  expect(next.toolNames).toContain("write");
  await expect(answers(page)).toHaveCount(3);

  await chat.goTo(source);
  await expect(answers(page)).toHaveText(["Red.", "Green.", "Blue."]);
  await expect(menu.button).toHaveText("Skills (2)");
});

test("a skill edited in the library is compared with its old version", async ({ app, chat, model, page }) => {
  model.text("A short answer.").text("An answer in rhyme.");
  await chat.open();
  const source = chat.sessionId;
  const menu = new SkillsMenu(page);
  await menu.open();
  await menu.checkbox("tone").check();
  await menu.inline.check();
  await menu.close();
  await chat.send("Describe the sea");
  await expect(tryButtons(page)).toHaveCount(1);

  await page.locator(".sidebar").getByRole("link", { name: "Library" }).click();
  await page.locator(".shelf-rows").getByRole("link", { name: /^tone/ }).click();
  await button(page, "Edit").click();
  const file = app.skills.pathOf("writing/tone");
  const edited = readFileSync(file, "utf8").replace("Prefer the shorter word.", "Always write in rhyme.");
  await page.getByRole("main").locator("textarea").fill(edited);
  await button(page, "Save").click();
  await expect(page.locator(".editor-state")).toHaveText("Saved");
  expect(readFileSync(file, "utf8")).toBe(edited);

  await chat.goTo(source);
  await tryButtons(page).click();
  await expect(part(page, "Since this answer")).toContainText("tone text changed");
  await button(dialog(page), "Run").click();
  await expect(part(page, "Replay")).toContainText("An answer in rhyme.");
  const [before, after] = [await model.request(0), await model.request(1)];
  expect(before.systemPrompt).toContain("Prefer the shorter word.");
  expect(after.systemPrompt).toContain("Always write in rhyme.");
  expect(after.systemPrompt).not.toContain("Prefer the shorter word.");
  await expect(part(page, "What differs")).toContainText(/tone text changed.*shorter word.*Always write in rhyme/s);
  await expect(part(page, "Original").locator(".receipt")).toContainText("changed since");

  await page.setViewportSize({ width: 390, height: 844 });
  await page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(() => dialog(page).evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
  await checkAccessibility(page);
  await button(part(page, "Original"), "Keep this one").click();
  await expect(dialog(page)).toBeHidden();
  await expect(tryButtons(page)).toBeFocused();
  await expect(answers(page)).toHaveText(["A short answer."]);
});

test("a replay without Auto says so, though it has every skill that was read", async ({ chat, model, page }) => {
  await chat.open();
  const menu = new SkillsMenu(page);
  await menu.button.click();
  await menu.dialog.getByRole("switch", { name: "Auto" }).click();
  await menu.close();
  model.toolCall("read_skill", { id: "notes" }).text("Noted.");
  await chat.send("Take a note");
  await tryButtons(page).click();
  await button(part(page, "Replay"), "Run").click();
  await expect(part(page, "What differs")).toHaveText(/^What differs\s*Auto now off$/);
});
