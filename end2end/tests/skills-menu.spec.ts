import path from "node:path";
import { SAMPLE_SKILLS, SkillsRoot, checkAccessibility, expect, test } from "../support";
import { checkColours } from "../support/accessibility";
import { SkillsMenu } from "../support/skills-menu";

const ALL = ["explore-repo", "review-diff", "lists", "notes", "tone"];

test("the dropdown lists each skill with its details, and a broken file as a problem", async ({ app, chat, page }) => {
  app.skills.write("writing/tone", { description: "<b>Plain</b> prose.", body: "word ".repeat(950) });
  app.skills.write("code/broken", "---\nname: broken\ndescription: never closed\n");
  await chat.open();
  const menu = new SkillsMenu(page);
  await expect(menu.button).toHaveAttribute("title", "Select the skills for this chat");
  await menu.open();
  await expect(menu.names).toHaveText(ALL);
  await expect(menu.row("lists")).toContainText(SAMPLE_SKILLS["personal/assistant/lists"].description);
  await expect(menu.row("lists")).toContainText("personal/assistant/lists");
  await expect(menu.row("tone")).toContainText("<b>Plain</b> prose.");
  await expect(menu.row("tone")).toContainText("1.2k tokens");

  await menu.dialog.getByRole("button", { name: /1 problem/ }).click();
  const problem = menu.dialog.getByRole("list", { name: "Problems" }).getByRole("listitem");
  await expect(problem).toContainText(app.skills.pathOf("code/broken"));
  await expect(problem).toContainText(/^Error.*frontmatter/i);
  await checkAccessibility(page);

  app.skills.write("code/broken", { description: "Fixed." });
  await expect(menu.row("broken")).toContainText("Fixed.");
  await expect(problem).toBeHidden();

  await menu.row("tone").click();
  await expect(menu.button).toHaveText("Skills (1)");
  await expect(menu.dialog).toContainText(/~\d\d of 8k tokens/);
  await menu.inline.check();
  await expect(menu.dialog).toContainText("~1.2k of 8k tokens");
  await checkAccessibility(page);
  await page.emulateMedia({ colorScheme: "dark" });
  await checkColours(page);

  await page.mouse.click(400, 400);
  await expect(menu.dialog).toBeHidden();
});

test("search finds and marks by name, description and path, and a group selects and folds", async ({ chat, page }) => {
  await chat.open();
  const menu = new SkillsMenu(page);
  await menu.open();
  await menu.search.fill("revdif");
  await expect(menu.names).toHaveText(["review-diff"]);
  await expect(menu.names.locator("mark")).toHaveText(["rev", "dif"]);
  await menu.search.fill("personal");
  await expect(menu.names).toHaveText(["lists", "notes"]);
  await expect(menu.dialog.getByRole("status")).toHaveText("2 results");
  await menu.search.fill("personal SHOPPING");
  await expect(menu.names).toHaveText(["lists"]);
  await expect(menu.list.locator("mark")).toHaveText(["personal", "shopping"]);
  await checkAccessibility(page);

  await menu.search.fill("zebra");
  await expect(menu.dialog).toContainText("No skills match “zebra”");
  await checkAccessibility(page);
  await menu.dialog.getByRole("button", { name: "Show all skills" }).click();
  await expect(menu.names).toHaveText(ALL);

  const group = "Select all in personal/assistant";
  await menu.checkbox("notes").check();
  await expect(menu.checkbox(group)).toBeChecked({ indeterminate: true });
  await menu.checkbox(group).click();
  await expect(menu.checkbox("lists")).toBeChecked();
  await expect(menu.row(group)).toContainText("2 of 2");

  await menu.dialog.getByRole("button", { name: "2 selected" }).click();
  await expect(menu.names).toHaveText(["lists", "notes"]);
  await menu.dialog.getByRole("button", { name: "2 selected" }).click();

  await menu.row(group).click();
  await expect(menu.row(group)).toHaveAttribute("aria-expanded", "false");
  await expect(menu.names).toHaveText(["explore-repo", "review-diff", "tone"]);
  await menu.search.fill("shopping");
  await expect(menu.names).toHaveText(["lists"]);
  await menu.search.fill("");
  await expect(menu.names).toHaveCount(3);
  await menu.checkbox(group).click();
  await expect(menu.button).toHaveText("Skills");
});

test("everything works from the keyboard", async ({ chat, page }) => {
  await chat.open();
  const menu = new SkillsMenu(page);
  const press = async (...keys: string[]): Promise<void> => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await menu.button.press("Enter");
  await menu.expectActive("explore-repo");
  await press("ArrowDown", "Enter");
  await expect(menu.checkbox("review-diff")).toBeChecked();
  await press("ArrowLeft", "ArrowLeft");
  await expect(menu.names).toHaveText(["lists", "notes", "tone"]);
  await press("ArrowRight", "End", "Shift+Enter");
  await expect(menu.names).toHaveText(ALL);
  await expect(menu.pin("tone")).toHaveAttribute("aria-pressed", "true");

  await press("Tab", "Home");
  await expect(menu.list).toBeFocused();
  await menu.expectActive("Select all in code");
  await press("Space");
  await expect(menu.checkbox("explore-repo")).toBeChecked();

  // Enter comes before the debounce has passed, and still takes the best match.
  await page.keyboard.type("notes");
  await press("Enter");
  await expect(menu.search).toHaveValue("notes");
  await expect(menu.checkbox("notes")).toBeChecked();
  await press("Escape");
  await expect(menu.dialog).toBeHidden();
  await expect(menu.button).toBeFocused();
  await expect(menu.button).toHaveText("Skills (4)");
});

test("the row that moves up into an unticked one's place stays ticked", async ({ app, chat, page }) => {
  await chat.open();
  const menu = new SkillsMenu(page);
  await menu.select("explore-repo", "review-diff", "lists");
  await menu.open();
  await menu.dialog.getByRole("button", { name: "3 selected" }).click();
  await menu.checkbox("explore-repo").click();
  await expect(menu.names).toHaveText(["review-diff", "lists"]);
  await expect(menu.checkbox("review-diff")).toBeChecked();
  await menu.checkbox("Select all in code").click();
  await expect(menu.names).toHaveText(["lists"]);
  await expect(menu.checkbox("Select all in personal/assistant")).toBeChecked();

  app.skills.write("personal/assistant/lists", "---\nname: lists\n---\n");
  await expect(menu.row("lists")).toContainText(/Missing.*“description”/);
});

test("two tabs that tick different skills at once keep both", async ({ chat, model, openTab, page }) => {
  await chat.open();
  const tabs = [page, (await openTab()).page];
  const menus = tabs.map((tab) => new SkillsMenu(tab));
  // Neither change reaches the server until both are made, so neither tab knows of the other's.
  const held: (() => Promise<void>)[] = [];
  for (const tab of tabs) {
    await tab.route("**/api/fn/update_attributes", (route) => void held.push(() => route.continue()), { times: 1 });
  }
  await menus[0]!.select("lists");
  await menus[1]!.select("tone");
  await expect.poll(() => held.length).toBe(2);
  await Promise.all(held.map((release) => release()));

  for (const menu of menus) await expect(menu.button).toHaveText("Skills (2)");
  await chat.send("Hello");
  expect((await model.request()).systemPrompt).toMatch(/\n- lists: .*\n- tone: /);
});

test("a project's skill shows its provider, and shadows the user's once it is trusted", async ({ app, chat, page }) => {
  new SkillsRoot(path.join(app.homeDir, ".claude/skills")).write("deploy", { description: "Mine." });
  new SkillsRoot(path.join(app.workingDir, ".claude/skills")).write("deploy", { description: "The project's." });
  await app.start({ config: (config) => void delete config.agents[0].skillsRoots });
  await chat.open();
  const menu = new SkillsMenu(page);
  await menu.open();
  await expect(menu.row("deploy")).toContainText("Mine.");
  await menu.close();
  await page.getByRole("button", { name: "Trust this project" }).click();
  await menu.open();
  await expect(menu.row("deploy")).toContainText("The project's.");
  await expect(menu.row("deploy").locator(".badge")).toHaveText(["Claude", "Shadows yours"]);
});

test("an agent that offers no skills disables the button, with the reason", async ({ app, chat, page }) => {
  await app.start({ config: (config) => void (config.agents[0].toolExposure = "tools") });
  await chat.open();
  const menu = new SkillsMenu(page);
  await expect(menu.button).toBeDisabled();
  await expect(menu.button).toHaveAccessibleDescription(/toolExposure/);
  await menu.button.press("Enter");
  await expect(
    page
      .getByRole("main")
      .getByText(/toolExposure/)
      .first(),
  ).toBeVisible();
  await expect(menu.dialog).toBeHidden();
});

test("with no skills it says where it looked", async ({ app, chat, page }) => {
  app.skills.clear();
  const absent = path.join(app.dir, "absent");
  await app.start({ config: (config) => void config.agents[0].skillsRoots?.push(absent) });
  await chat.open();
  const menu = new SkillsMenu(page);
  await menu.open();
  await expect(menu.dialog).toContainText("No skills found");
  const roots = menu.dialog.getByRole("list", { name: "Folders searched" }).getByRole("listitem");
  await expect(roots).toHaveText([`${app.skills.dir}no skills`, `${absent}does not exist`]);
  await checkAccessibility(page);

  app.skills.write("first", { description: "The first skill." });
  await expect(menu.names).toHaveText(["first"]);
});

test("on a phone the dropdown is a full-width sheet", async ({ chat, page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await chat.open();
  const menu = new SkillsMenu(page);
  await menu.open();
  await menu.checkbox("tone").check();
  await expect.poll(() => menu.dialog.boundingBox()).toMatchObject({ x: 0, width: 390 });
  await checkAccessibility(page);
  await menu.dialog.getByRole("button", { name: "Close" }).click();
  await expect(menu.dialog).toBeHidden();
});

test("10,000 skills put only a screenful of rows in the page", async ({ app, chat, page }) => {
  test.slow();
  app.skills.clear();
  for (let number = 0; number < 10_000; number++) {
    const digits = String(number).padStart(4, "0");
    app.skills.write(`team-${digits.slice(0, 2)}/skill-${digits}`, { description: `Does job number ${digits}.` });
  }
  await chat.open();
  const menu = new SkillsMenu(page);
  const rows = menu.list.getByRole("row");
  await menu.open();
  await expect(menu.list).toHaveAttribute("aria-rowcount", "10100");
  expect(await rows.count()).toBeLessThan(30);

  await menu.list.evaluate((list) => list.scrollTo(0, list.scrollHeight / 2));
  await expect(menu.row("skill-5002")).toBeInViewport();
  expect(await rows.count()).toBeLessThan(30);
  await page.keyboard.press("End");
  await menu.expectActive("skill-9999");
  await page.keyboard.press("PageUp");
  await expect(menu.list.locator(".is-active")).toContainText(/skill-999[0-3]/);

  await menu.search.fill("skill-7342");
  await menu.expectActive("skill-7342");
  await page.keyboard.press("Enter");
  await expect(menu.button).toHaveText("Skills (1)");
});
