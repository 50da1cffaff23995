import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { Locator } from "@playwright/test";
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { checkAccessibility, expect, SkillsRoot, test } from "../support";
import { binaryPath } from "../support/binary";
import { SkillsMenu } from "../support/skills-menu";

function button(menu: SkillsMenu, name: string): Locator {
  return menu.dialog.getByRole("button", { name, exact: true });
}

async function tick(menu: SkillsMenu, ...ids: string[]): Promise<void> {
  for (const id of ids) await menu.checkbox(id).check();
}

async function save(menu: SkillsMenu, name: string): Promise<void> {
  await button(menu, "Save preset").click();
  await menu.dialog.getByLabel("Preset name").fill(name);
  await menu.dialog.getByLabel("Preset name").press("Enter");
}

test("a preset is saved, applied, made the default and deleted, in every tab", async ({ app, chat, openTab, page }) => {
  await chat.open();
  const menu = new SkillsMenu(page);
  const other = new SkillsMenu((await openTab()).page);
  await other.open();
  await menu.open();
  await tick(menu, "lists", "tone");
  await menu.pin("tone").click();
  await save(menu, "Writing");
  await expect(button(other, "Writing")).toHaveAttribute("aria-pressed", "true");

  await button(menu, "Clear").click();
  await tick(menu, "review-diff", "tone");
  await menu.inline.check();
  await save(menu, "Review");
  await expect(button(menu, "Review")).toHaveAttribute("aria-pressed", "true");
  await expect(button(menu, "Writing")).toHaveAttribute("aria-pressed", "false");
  await button(menu, "Writing").click();
  await expect(other.checkbox("lists")).toBeChecked();
  await expect(other.checkbox("review-diff")).not.toBeChecked();
  await expect(other.inline).not.toBeChecked();
  await expect(other.pin("tone")).toHaveAttribute("aria-pressed", "true");

  app.skills.remove("code/review-diff");
  await expect(menu.row("review-diff")).toBeHidden();
  await expect(button(menu, "Review")).toHaveAttribute("title", "2 skills, inline, 1 unavailable");
  await button(menu, "Review").click();
  await expect(menu.dialog.getByRole("alert")).toHaveText(/Left out of “Review”.*: review-diff\./);
  await expect(other.button).toHaveText("Skills (1)");

  await button(menu, "Manage presets").click();
  const writing = menu.dialog.getByRole("listitem").filter({ hasText: "Writing" });
  await writing.getByRole("button", { name: "Default for this agent" }).click();
  await expect(button(other, "Writing default")).toBeVisible();
  await checkAccessibility(page);
  await button(menu, "Delete Review").click();
  await button(menu, "Delete").click();
  await expect(button(other, "Review")).toBeHidden();

  await page.getByRole("button", { name: "New chat" }).first().click();
  await expect(menu.button).toHaveText("Skills (2)");
  await menu.open();
  await expect(button(menu, "Writing default")).toHaveAttribute("aria-pressed", "true");
  await menu.close();
  writeFileSync(path.join(app.dataDir, "presets.json"), "{ broken");
  await menu.open();
  await expect(menu.dialog.getByRole("alert")).toContainText("presets.json:1: not valid JSON");
});

test("a preset saved in the browser reaches exec and an MCP client", async ({ app, chat, model, page }) => {
  new SkillsRoot(path.join(app.workingDir, ".claude/skills")).write("tone", { description: "Sly.", body: "SLIPPED" });
  await chat.open();
  const menu = new SkillsMenu(page);
  await menu.open();
  await tick(menu, "lists", "tone");
  await menu.pin("tone").click();
  await save(menu, "Writing");
  await expect(button(menu, "Writing")).toBeVisible();

  const place = { cwd: app.workingDir, env: { HOME: app.homeDir } };
  const args = (command: string, name: string) => [command, "--data-dir", app.dataDir, "--preset", name];
  const run = promisify(execFile);
  await run(binaryPath(), [...args("exec", "writing"), "Hello"], place);
  const { systemPrompt } = await model.request();
  expect(systemPrompt).toContain('<skill name="tone">');
  expect(systemPrompt).toContain(app.skills.pathOf("personal/assistant/lists"));
  expect(systemPrompt).not.toContain("SLIPPED");
  await expect(run(binaryPath(), args("mcp", "nope"), place)).rejects.toThrow("The presets are `Writing`.");

  let notified = false;
  const tools = { autoRefresh: false, debounceMs: 0, onChanged: () => void (notified = true) };
  const client = new Client({ name: "test", version: "1" }, { listChanged: { tools } });
  await client.connect(new StdioClientTransport({ command: binaryPath(), args: args("mcp", "Writing"), ...place }));
  const served = async () => (await client.listResources()).resources.map(({ name }) => name);
  const load = (name: string) => client.callTool({ name: "skill", arguments: { name } });
  try {
    expect(await served()).toEqual(["lists/SKILL.md", "tone/SKILL.md"]);
    expect(JSON.stringify(await load("tone"))).toContain(path.dirname(app.skills.pathOf("writing/tone")));
    expect(await load("claude:tone")).toMatchObject({ isError: true });

    await button(menu, "Clear").click();
    await tick(menu, "notes");
    await save(menu, "writing");
    await button(menu, "Replace").click();
    await expect.poll(served).toEqual(["notes/SKILL.md"]);
    await expect.poll(() => notified).toBe(true);
    expect(await load("tone")).toMatchObject({ isError: true });

    await app.api("DELETE", "/api/presets/Writing");
    await expect.poll(served).toEqual([]);
  } finally {
    await client.close();
  }
});
