import { readFileSync } from "node:fs";
import path from "node:path";
import { DEFAULT_REPLY, SAMPLE_SKILLS, expect, test, type App, type ModelRequest } from "../support";
import { SkillsMenu } from "../support/skills-menu";

type Sample = keyof typeof SAMPLE_SKILLS;

const BASE = "You help with this repository.";
const HINT = "Read the SKILL.md file for instructions on how to use each skill.";
const LISTS: Sample = "personal/assistant/lists";
const TONE: Sample = "writing/tone";

const line = (app: App, skill: Sample): string =>
  `- ${path.basename(skill)}: ${SAMPLE_SKILLS[skill].description} (SKILL: ${app.skills.pathOf(skill)})`;

const block = (app: App, skill: Sample): string =>
  `<skill name="${path.basename(skill)}">\n${readFileSync(app.skills.pathOf(skill), "utf8")}</skill>`;

const withoutDock = ({ systemPrompt }: ModelRequest): string =>
  systemPrompt.replace(/\n\n(## Panels|## Applets|Today is|Skills may name).*(\n.+)*/g, "");

const referencePrompt = (app: App, ...skills: Sample[]): string =>
  [BASE, "", "Available skills:", "", HINT, ...skills.map((skill) => line(app, skill))].join("\n");

test("the prompt lists the selection in a stable order, and none after Clear", async ({ app, chat, model, page }) => {
  await chat.open();
  const menu = new SkillsMenu(page);
  await menu.select("tone", "lists");
  await chat.send("First");
  expect(withoutDock(await model.request(0))).toBe(referencePrompt(app, LISTS, TONE));

  await menu.open();
  await menu.dialog.getByRole("button", { name: "Clear" }).click();
  await expect(menu.button).toHaveText("Skills");
  await menu.close();
  await chat.send("Second");
  expect(withoutDock(await model.request(1))).toBe(BASE);
});

test("Inline and a pin send whole files, and turning them off lists them again", async ({ app, chat, model, page }) => {
  await chat.open();
  const menu = new SkillsMenu(page);
  await menu.select("lists", "tone");
  await menu.open();
  await menu.inline.check();
  await menu.close();
  await chat.send("First");
  const { systemPrompt } = await model.request(0);
  expect(systemPrompt).toContain(`Available skills:\n\n${block(app, LISTS)}\n\n${block(app, TONE)}\n`);
  expect(systemPrompt.split("</skill>").at(-1)).toContain(path.dirname(app.skills.pathOf(LISTS)));
  expect(systemPrompt).not.toContain(HINT);
  await expect(page.getByText("lists inlined · tone inlined")).toBeVisible();

  await menu.open();
  await menu.inline.uncheck();
  await menu.close();
  await chat.send("Second");
  expect(withoutDock(await model.request(1))).toBe(referencePrompt(app, LISTS, TONE));

  // A pin selects and inlines that skill alone.
  await menu.open();
  await menu.checkbox("tone").click();
  await expect(menu.button).toHaveText("Skills (1)");
  await menu.pin("tone").click();
  await expect(menu.pin("tone")).toHaveAttribute("aria-pressed", "true");
  await expect(menu.checkbox("tone")).toBeChecked();
  await menu.close();
  await chat.send("Third");
  expect(withoutDock(await model.request(2))).toContain(`${referencePrompt(app, LISTS)}\n\n${block(app, TONE)}`);

  await menu.open();
  await menu.pin("tone").click();
  await menu.close();
  await chat.send("Fourth");
  expect(withoutDock(await model.request(3))).toBe(referencePrompt(app, LISTS, TONE));
});

test("selection and mode belong to a session and survive a reload", async ({ app, chat, model, page }) => {
  await chat.open();
  const first = chat.sessionId;
  const menu = new SkillsMenu(page);
  await menu.select("lists");
  await menu.open();
  await menu.inline.check();
  await menu.close();
  await chat.send("First");
  await expect(page.getByText(DEFAULT_REPLY)).toBeVisible();

  await page.getByRole("button", { name: "New chat", exact: true }).click();
  await expect(page).not.toHaveURL(new RegExp(first));
  await chat.ready();
  await expect(menu.button).toHaveText("Skills");
  await menu.select("tone");
  await chat.send("Second");
  expect(withoutDock(await model.request(1))).toBe(referencePrompt(app, TONE));

  await chat.goTo(first);
  await expect(menu.button).toHaveText("Skills (1)");
  await menu.open();
  await expect(menu.checkbox("lists")).toBeChecked();
  await expect(menu.inline).toBeChecked();
  await menu.close();
  await chat.send("Third");
  const { systemPrompt } = await model.request(2);
  expect(systemPrompt).toContain(block(app, LISTS));
  expect(systemPrompt).not.toContain("tone");
});

test("a model without tools gets the selection inlined, and the turn says so", async ({ app, chat, model, page }) => {
  model.error(400, { error: { message: "test-model does not support tools" } });
  await chat.open();
  await new SkillsMenu(page).select("lists");
  await chat.send("Hello");
  const request = await model.request(1);
  expect(request.toolNames).toEqual([]);
  expect(request.systemPrompt).toContain(block(app, LISTS));
  await expect(page.getByText(/cannot call tools.*inlined/)).toBeVisible();
  await expect(page.getByText(DEFAULT_REPLY)).toBeVisible();
});

test("skills added, edited and removed on disk reach the page and the next turn", async ({
  app,
  chat,
  model,
  page,
}) => {
  await chat.open();
  const menu = new SkillsMenu(page);
  await menu.open();
  await expect(menu.checkbox("tone")).toBeVisible();
  app.skills.write("art/haiku", { description: "Three short lines." });
  await menu.checkbox("haiku").check();
  app.skills.write("art/haiku", { description: "Seventeen syllables." });
  await expect(menu.row("haiku")).toContainText("Seventeen syllables.");
  app.skills.remove(TONE);
  await expect(menu.checkbox("tone")).toBeHidden();
  await menu.close();
  await chat.send("Hello");
  expect((await model.request()).systemPrompt).toContain("- haiku: Seventeen syllables. (SKILL: ");

  // A selected skill that vanishes is marked, and the turn says that it ran without it.
  await menu.select("lists");
  await expect
    .poll(() => app.api("GET", `/api/sessions/${chat.sessionId}`))
    .toMatchObject({ attributes: { selectedSkillIds: ["haiku", "lists"] } });
  app.skills.remove("art/haiku");
  await menu.open();
  await expect(menu.list.getByRole("row").first()).toContainText(/haiku\s*Missing/);
  await menu.close();
  await chat.send("Again");
  expect(withoutDock(await model.request(1))).toBe(referencePrompt(app, LISTS));
  await expect(page.getByText("This turn ran without the skill haiku")).toBeVisible();

  await menu.open();
  await menu.checkbox("haiku").click();
  await expect(menu.checkbox("haiku")).toBeHidden();
  await expect(menu.button).toHaveText("Skills (1)");
});
