import { renameSync } from "node:fs";
import path from "node:path";
import type { Page } from "@playwright/test";
import { checkAccessibility, expect, test } from "../support";
import { SkillsRoot } from "../support/skills";

function library(page: Page) {
  const rows = page.getByRole("list", { name: "Skills" }).getByRole("listitem");
  return {
    rows,
    names: rows.locator(".shelf-name"),
    row: (name: string) => rows.filter({ has: page.getByText(name, { exact: true }) }),
    search: page.getByRole("searchbox", { name: "Search the library" }),
    count: page.locator(".shelf").getByRole("status"),
    filter: (name: string) => page.getByRole("combobox", { name }),
    open: () => page.getByRole("link", { name: "Library" }).click(),
  };
}

test("every tool's skills are listed, searched and filtered, and follow the disk", async ({
  app,
  chat,
  page,
  consoleErrors,
}) => {
  const root = (folder: string, tool: string) => new SkillsRoot(path.join(folder, tool, "skills"));
  const [claude, codex] = [root(app.homeDir, ".claude"), root(app.homeDir, ".codex")];
  for (const tool of [claude, codex]) tool.write("pdf", { description: "Fill in <b>forms</b>." });
  claude.write("deploy", { description: "Ship on Mondays." });
  root(app.workingDir, ".gemini").write("deploy", { description: "Ship on Fridays." });
  claude.write("broken", "---\nname: broken\n");
  codex.write("resting", { description: "Waits its turn." });
  renameSync(codex.pathOf("resting"), path.join(codex.dir, "resting/.SKILL.md"));
  const elsewhere = path.join(app.dir, "R&D + more%20");
  root(elsewhere, ".agents").write("faraway", { description: "Lives in another project." });
  const { rows, names, row, search, count, filter, open } = library(page);

  await chat.open();
  await open();
  await expect(row("pdf")).toContainText(/Fill in <b>forms<\/b>\.ClaudeCodexUser · 2 copies · \d+ tokens/);
  await expect(row("deploy")).toContainText(["Copies differ", "Copies differShadowed"]);
  await expect(row("resting")).toContainText("Disabled");
  await expect(row("broken")).toContainText(["Not loaded"]);
  await expect(row("broken")).toContainText(claude.pathOf("broken"));
  await expect(row("tone")).toContainText("Configured folder");
  await checkAccessibility(page);

  await filter("Found in").selectOption({ label: "Claude (3)" });
  await expect(names).toHaveText(["broken", "deploy", "pdf"]);
  await filter("Problems").selectOption({ label: "Errors (1)" });
  await expect(names).toHaveText(["broken"]);
  await page.goBack();
  await expect(filter("Problems")).toHaveValue("");
  await search.pressSequentially("ship & mon");
  await expect(page).toHaveURL((url) => [...url.searchParams.values()].includes("ship & mon"));
  await expect(rows).toContainText(["Ship on Mondays."]);
  await expect(count).toHaveText(/^1 of \d+ skills$/);
  await page.reload();
  await expect(search).toHaveValue("ship & mon");
  await expect(filter("Found in")).toHaveValue("claude");
  await expect(search).toBeFocused();

  await page.keyboard.press("ArrowDown");
  await expect(names).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(search).toBeFocused();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/\/library\/skill\?key=/);
  await expect(search).toBeHidden();
  await page.goBack();
  await expect(names).toHaveText(["deploy"]);

  await search.fill("newcomer");
  await expect(page.getByRole("heading", { name: "No skill matches" })).toBeVisible();
  claude.write("newcomer", { description: "Just arrived." });
  await expect(names).toHaveText(["newcomer"]);
  await page.getByRole("button", { name: "Clear filters" }).click();
  await expect(search).toHaveValue("");
  await filter("Location").selectOption("project");
  await expect(rows).toContainText(["Ship on Fridays."]);

  const changeFolder = async (folder: string) => {
    await page.getByRole("button", { name: /^Project:/ }).click();
    await page.getByRole("textbox", { name: "Project folder" }).fill(folder);
    await page.getByRole("textbox", { name: "Project folder" }).press("Enter");
  };
  consoleErrors.allow(/api\/fn\/(shelf|unmet_lock)/);
  await changeFolder(path.join(app.dir, "nowhere"));
  await expect(page.getByRole("alert")).toContainText("There is no folder at");
  await changeFolder(elsewhere);
  await expect(names).toHaveText(["faraway"]);
  await page.reload();
  await expect(names).toHaveText(["faraway"]);
});

test("10,000 skills put one page of rows in the document", async ({ app, chat, page }) => {
  test.slow();
  for (let number = 0; number < 10_000; number++) {
    const digits = String(number).padStart(4, "0");
    app.skills.write(`team-${digits.slice(0, 2)}/job-${digits}`, { description: `Does chore number ${digits}.` });
  }
  const { rows, names, search, count, open } = library(page);
  await chat.open();
  await open();
  await expect(count).toHaveText(/^10,0\d\d skills$/, { timeout: 30_000 });
  await expect(rows).toHaveCount(50);
  expect(await page.locator("*").count()).toBeLessThan(1000);

  await search.fill("chore");
  await expect(count).toHaveText(/^10,000 of/);
  await page.getByRole("button", { name: "Next" }).click();
  await expect(page.getByRole("navigation", { name: "Pages" })).toContainText("Page 2 of 200");
  await expect(names.first()).toHaveText("job-0050");
  await expect(names.first()).toBeInViewport();

  await search.fill("job-9876");
  await expect(names.first()).toHaveText("job-9876");
});
