import { chmodSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { checkAccessibility, expect, Repository, SkillsRoot, test } from "../support";

const skill = (name: string, body: string) => `---\nname: ${name}\ndescription: Works with ${name}.\n---\n${body}\n`;

test("a skill is previewed, installed, updated and removed", async ({ app, page }) => {
  const repository = new Repository(path.join(app.dir, "tools"));
  repository.write("pdf/SKILL.md", skill("pdf", "First text."));
  chmodSync(repository.write("pdf/scripts/fill.sh", "#!/bin/sh\necho '<b>filled</b>'\n"), 0o755);
  repository.write("pdf/logo.png", Buffer.from([137, 80, 0, 0]));
  symlinkSync("SKILL.md", path.join(repository.dir, "pdf/README.md"));
  repository.write("memo/SKILL.md", skill("Memo Writer", "Theirs."));
  repository.write("broken/SKILL.md", "---\nname: broken\n");
  repository.commitAll("Start");
  const home = path.join(app.homeDir, ".claude/skills");
  new SkillsRoot(home).write("memo", { description: "My own." });
  const text = (id: string) => readFileSync(path.join(home, id, "SKILL.md"), "utf8");
  const press = (name: string) => page.getByRole("button", { name, exact: true }).click();

  await app.start();
  await page.goto(app.linkTo("/library/install"));
  await page.getByLabel("Repository, folder or archive").fill(`file://${repository.dir}`);
  await press("Find skills");
  await expect(page.getByText(/Not offered:\s+broken\/SKILL.md/)).toBeVisible();
  await expect(page.getByRole("listitem").filter({ hasText: "Works with Memo" })).toContainText("Line 2");
  await press("Select all");
  await page.getByLabel("Claude Code, all projects").check();
  await checkAccessibility(page);
  await press("Preview files");

  const files = page.getByRole("region", { name: "pdf" }).locator("summary");
  await expect(files).toHaveText([
    /README.md.*Link to SKILL.md/,
    /SKILL.md/,
    /logo.png/,
    /fill.sh.*Script.*Executable/,
  ]);
  await files.last().click();
  await expect(page.getByText("echo '<b>filled</b>'")).toBeVisible();
  await files.nth(2).click();
  await expect(page.getByText("This is a binary file")).toBeVisible();
  await checkAccessibility(page);

  repository.write("pdf/SKILL.md", skill("pdf", "Second text."));
  repository.commitAll("After the preview");
  await press("Install");
  await expect(page.getByText("Left alone")).toBeVisible();
  expect(text("pdf")).toContain("First text.");
  expect(text("memo")).toContain("My own.");
  await press("Choose more");
  await press("Preview files");
  await page.getByLabel("Replace it").check();
  await press("Install");
  await expect(page.getByText("Replaced")).toBeVisible();
  expect(text("memo")).toContain("Theirs.");

  writeFileSync(path.join(home, "pdf/SKILL.md"), skill("pdf", "My text."));
  await page.getByRole("link", { name: "pdf", exact: true }).click();
  const source = page.getByRole("region", { name: "Source" });
  await expect(source).toContainText("Local edits: SKILL.md (edited).");
  await press("Check for updates");
  await expect(source.locator(".changes-line.removed")).toHaveText("My text.");
  await expect(source.locator(".changes-line.added")).toHaveText("Second text.");
  await expect(source.getByRole("button", { name: "Apply update" })).toBeDisabled();
  await source.getByLabel("Overwrite my edits to SKILL.md").check();
  await checkAccessibility(page);
  repository.write("pdf/SKILL.md", skill("pdf", "Third text."));
  repository.commitAll("After the check");
  await press("Apply update");
  await expect(source).toContainText("No local edits.");
  await expect(source.getByRole("button", { name: "Check for updates" })).toBeFocused();
  expect(text("pdf")).toContain("Second text.");

  await press("Remove");
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(page).toHaveURL(/\/library(\?|$)/);
  expect(existsSync(path.join(home, "pdf"))).toBe(false);
});
