import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import { button, expect, picture, test, type Config } from "../support";
import { SkillsMenu } from "../support/skills-menu";

const byDefault = (config: Config): void => void delete config.agents[0].autoSkills;
const inUse = (page: Page): Locator => page.getByRole("list", { name: "Skills in use" }).getByRole("listitem");
const receipt = (page: Page): Locator => page.locator(".receipt").last();

test("with nothing ticked, one skill holds a dialogue and hands over to a second", async ({
  app,
  chat,
  model,
  page,
}) => {
  app.skills.write("interview", {
    description: "Asks about an idea before any work.",
    body: "Ask one question at a time. When you know enough, use the skill studio:outline.",
  });
  app.skills.write("outline", {
    description: "Writes an outline.",
    body: "Follow ${CLAUDE_SKILL_DIR}/form.md.",
    files: { "form.md": "Three headings." },
  });
  await app.start({ config: byDefault });
  await chat.open();
  const menu = new SkillsMenu(page);
  await expect(menu.button).toHaveText("Skills: Auto");
  await picture(page, "empty");

  model.toolCall("read_skill", { id: "interview" }).text("Who is it for?");
  await chat.send("I have an idea for a talk");
  await expect(receipt(page)).toContainText("interview read · 6 other skills on offer");
  expect((await model.request(0)).systemPrompt).toContain("- interview: Asks about an idea");
  model.text("How long is it?");
  await chat.send("Beginners");
  await expect(receipt(page)).toContainText("interview read earlier");
  expect((await model.request(2)).toolResults[0]).toContain("Ask one question at a time.");

  const form = path.join(app.skills.dir, "outline/form.md");
  model.toolCall("read_skill", { id: "studio:outline" }).toolCall("read", { path: form }).text("Here is the outline.");
  await chat.send("Twenty minutes");
  await expect(inUse(page)).toHaveText(["interview", "outline"]);
  expect((await model.request(5)).toolResults.slice(1)).toEqual([expect.stringContaining(form), "Three headings.\n"]);
  await picture(page, "dialogue");

  await button(page, "Remove interview from the conversation").click();
  await expect(inUse(page)).toHaveText(["outline"]);
  await chat.send("Thanks");
  expect((await model.request(6)).toolResults[0]).toContain("taken this skill out");
  await chat.reload();
  await expect(inUse(page)).toHaveText(["outline"]);
});

test("a tick narrows the chat, the switch goes back, and a missing skill says why", async ({ app, chat, page }) => {
  await app.start({ config: byDefault });
  await chat.open();
  const menu = new SkillsMenu(page);
  const auto = menu.dialog.getByRole("switch", { name: "Auto" });
  await menu.open();
  await expect(auto).toBeChecked();
  await picture(page, "menu");
  await menu.row("tone").click();
  await expect(menu.button).toHaveText("Skills (1)");
  await expect(auto).not.toBeChecked();
  renameSync(app.skills.pathOf("writing/tone"), path.join(app.skills.dir, "writing/tone/.SKILL.md"));
  await expect(menu.dialog).toContainText("It is disabled. Enable it in the Library.");
  await auto.click();
  await expect(menu.button).toHaveText("Skills: Auto");
});

test("a slash offers Claude Code's commands, whose lines ask before they run", async ({ app, chat, model, page }) => {
  mkdirSync(path.join(app.homeDir, ".claude/commands"), { recursive: true });
  writeFileSync(
    path.join(app.homeDir, ".claude/commands/ticket.md"),
    "Close ticket $1.\n\nTotal: !`echo $((6 * 7))`\n",
  );
  await app.start({ config: (config) => void delete config.agents[0].skillsRoots });
  await chat.open();
  await chat.composer.pressSequentially("/tick");
  await expect(page.getByRole("listbox").getByRole("option")).toContainText("Close ticket $1.");
  await picture(page, "slash");
  await chat.composer.press("Enter");
  await chat.composer.pressSequentially("4711");
  await expect(chat.composer).toHaveValue("/ticket 4711");
  await chat.composer.press("Enter");
  await page.getByRole("group", { name: "Approval" }).getByRole("button", { name: "Allow once" }).click();
  expect((await model.request()).userTexts[0]).toContain("Close ticket 4711.\n\nTotal: 42");
  await expect(inUse(page)).toHaveText(["ticket"]);
});

test("a skill's page says what it needs that is missing", async ({ app, chat, page }) => {
  app.skills.write("tickets", { description: "Files tickets.", body: "Call mcp__tracker__create, then WebSearch." });
  await chat.open();
  await page.getByRole("link", { name: "Library" }).click();
  await page.getByRole("link", { name: "tickets" }).click();
  await expect(page.getByRole("region", { name: "Missing here" })).toContainText("not set up: tracker.");
  await page.screenshot({ path: test.info().outputPath("needs.png") });
});
