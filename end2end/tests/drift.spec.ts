import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { checkAccessibility, DEFAULT_REPLY, expect, SAMPLE_SKILLS, SkillsRoot, test } from "../support";
import { SkillsMenu } from "../support/skills-menu";

test("copies show how they differ, and one is copied over another after a preview", async ({ app, page }) => {
  const rootOf = (tool: string): SkillsRoot => new SkillsRoot(path.join(app.homeDir, tool, "skills"));
  const [claude, codex] = [rootOf(".claude"), rootOf(".codex")];
  claude.write("tone", SAMPLE_SKILLS["writing/tone"]);
  codex.write("tone", { ...SAMPLE_SKILLS["writing/tone"], body: "# Tone\n\nBe grand.", files: { "old.md": "Old\n" } });
  const { sessionId } = await app.api<{ sessionId: string }>("POST", "/api/sessions", {});
  const catalog = await app.api<{ skills: { id: string; key: string }[] }>(
    "GET",
    `/api/fn/catalog?session_id=${sessionId}&version=any`,
  );
  const { key } = catalog.skills.find(({ id }) => id === "tone")!;
  await page.goto(app.linkTo(`/library/skill?key=${key}`));

  const copies = page.getByRole("region", { name: "Copies" });
  await expect(copies.getByRole("heading", { level: 3 })).toHaveText(["2 identical copies", "A copy that differs"]);
  await expect(copies.getByRole("listitem")).toContainText([
    "Wins",
    "Seen by Claude Code, Skilldock.",
    "Loses to the winner: a configured folder comes before the standard ones.",
  ]);
  await expect(copies.locator(".added")).toHaveText(["Be grand.", "Old"]);
  await checkAccessibility(page);

  await copies.getByRole("button", { name: "Copy this page’s over it" }).click();
  const dialog = page.getByRole("dialog", { name: "Copy one over the other" });
  await expect(dialog).toContainText("1 file changed, 1 file removed");
  const late = path.join(codex.dir, "tone/late.md");
  writeFileSync(late, "Written after the preview\n");
  await dialog.getByRole("button", { name: "Overwrite" }).click();
  await expect(dialog.getByRole("alert")).toContainText("has changed since it was shown");
  await expect(dialog).toContainText("1 file changed, 2 files removed");
  expect(existsSync(late)).toBe(true);
  await checkAccessibility(page);

  await dialog.getByRole("button", { name: "Overwrite" }).click();
  await expect(copies.getByRole("heading", { level: 3 })).toHaveText(["3 identical copies"]);
  await expect(copies.getByRole("status")).toBeFocused();
  expect(readFileSync(codex.pathOf("tone"), "utf8")).toBe(readFileSync(claude.pathOf("tone"), "utf8"));
  expect(existsSync(late)).toBe(false);
});

test("the dropdown marks a skill whose files changed, until a turn uses them", async ({ app, chat, page }) => {
  const menu = new SkillsMenu(page);
  const mark = menu.row("explore-repo").getByRole("button", { name: "Changed" });
  const dialog = page.getByRole("dialog", { name: "Changes in explore-repo" });
  const skill = SAMPLE_SKILLS["code/explore-repo"];
  await chat.open();
  await menu.select("explore-repo");
  await chat.send("Look around");
  await expect(page.getByText(DEFAULT_REPLY)).toHaveCount(1);

  writeFileSync(path.join(app.skills.dir, "code/explore-repo/references/checklist.md"), "# Checklist\n\nRun it.\n");
  await menu.open();
  await expect(mark).toBeVisible();
  await checkAccessibility(page);
  const opener = menu.dialog.getByRole("button", { name: "Show what changed in explore-repo" });
  await opener.press("Enter");
  await expect(dialog.locator(".removed")).toHaveText(["Find the entry point before the tests."]);
  await expect(dialog.locator(".added")).toHaveText(["Run it."]);
  await checkAccessibility(page);
  await page.keyboard.press("Escape");
  await expect(opener).toBeFocused();
  await menu.close();

  await expect(menu.button).toHaveClass(/has-news/);
  await chat.send("Again");
  await expect(page.getByText(DEFAULT_REPLY)).toHaveCount(2);
  await expect(menu.button).not.toHaveClass(/has-news/);
  app.skills.write("code/explore-repo", { ...skill, files: {}, body: "# Explore a repository\n\nGuess." });
  await expect(menu.button).toHaveClass(/has-news/);

  await menu.open();
  await mark.click();
  await expect(dialog.locator(".added")).toHaveText(["Guess."]);
  await expect(menu.checkbox("explore-repo")).toBeChecked();
});
