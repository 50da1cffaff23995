import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import { button, expect, picture, test, type Skill } from "../support";

const STEP_LIMIT = 50;

const RELEASE = {
  description: "Cut a release.",
  body: "Follow references/steps.md, then run scripts/next-version.sh.",
  files: {
    "references/steps.md": "Raise the version in package.toml.\n",
    "scripts/next-version.sh": "echo 2.5.0 > next-version\necho 'The next version is 2.5.0'\n",
  },
} satisfies Skill;

const MANIFEST = '[package]\nname = "orders"\nversion = "2.4.0"\nedition = "2024"\n';

const approval = (page: Page): Locator => page.getByRole("group", { name: "Approval" });
const row = (page: Page, text: string): Locator =>
  page.locator(".tool").filter({ has: page.locator(".tool-summary", { hasText: text }) });

test("a skill is carried out, and the receipt shows what it used", async ({ app, chat, model, openTab, page }) => {
  test.slow();
  const manifest = path.join(app.workingDir, "package.toml");
  const command = `sh ${path.join(app.skills.dir, "release/scripts/next-version.sh")}`;
  writeFileSync(manifest, MANIFEST);
  app.skills.write("release", RELEASE);
  await chat.open();
  await app.api("PATCH", `/api/sessions/${chat.sessionId}/attributes`, { addSkillIds: ["release", "tone"] });
  model
    .toolCall("read_skill", { id: "release" })
    .toolCall("read_skill", { id: "release", file: "references/steps.md" })
    .toolCall("shell", { command })
    .toolCall("edit", { path: "package.toml", oldText: "2.4.0", newText: "2.5.0" })
    .text("The version is now 2.5.0.");
  await chat.send("Cut the next release");

  await test.step("the script waits through a reload, and runs once a second tab allows it", async () => {
    await expect(approval(page).locator("pre")).toHaveText(command);
    await expect(approval(page)).toContainText(app.workingDir);
    await expect(page.getByText("A tool call waits for your approval.")).toBeAttached();
    await expect(chat.composer).toBeFocused();
    await chat.reload();
    await expect(button(approval(page), "Allow once")).toBeInViewport();
    await picture(page, "command");
    expect(existsSync(path.join(app.workingDir, "next-version"))).toBe(false);

    const other = await openTab();
    await button(other.page, "Allow once").click();
    await expect(approval(page).locator(".diff-line.added")).toHaveText('+version = "2.5.0"');
    expect(readFileSync(path.join(app.workingDir, "next-version"), "utf8")).toBe("2.5.0\n");
    expect(readFileSync(manifest, "utf8")).toBe(MANIFEST);
    await picture(page, "edit");
    await button(page, "Allow once").click();
    await expect(other.page.getByText("The version is now 2.5.0.")).toBeVisible();
    await expect(approval(other.page)).toHaveCount(0);
    await other.page.close();
  });

  await test.step("the rows and the receipt say what happened", async () => {
    expect(readFileSync(manifest, "utf8")).toBe(MANIFEST.replace("2.4.0", "2.5.0"));
    const [skill, reference, script] = (await model.request(4)).toolResults;
    expect((await model.request(0)).toolNames).toContain("read_skill");
    expect(skill).toContain(readFileSync(app.skills.pathOf("release"), "utf8"));
    expect(reference).toContain("Raise the version in package.toml.");
    expect(script).toContain("The next version is 2.5.0");
    await expect(page.locator(".tool-summary")).toHaveText([
      "read_skill release",
      "read_skill release references/steps.md",
      `shell ${command}`,
      "edit package.toml",
    ]);
    await expect(row(page, "edit package").locator(".diff-counts")).toHaveText("+1 −1");
    await row(page, "edit package").locator("summary").click();
    await expect(page.locator(".diff-line.removed")).toHaveText('-version = "2.4.0"');
    await expect(page.locator(".diff-line.removed")).toHaveAttribute("data-number", "3");
    await expect(page.locator(".receipt")).toHaveText("release read · tone not used · 750 tokens");
    await expect(page.getByRole("img", { name: "Context: 150 of 8k tokens", exact: true })).toBeVisible();
  });

  await test.step("the requests are those that the model received", async () => {
    await button(page, "Request").click();
    const dialog = page.getByRole("dialog", { name: "Request" });
    const shown = async (): Promise<unknown> => JSON.parse(await dialog.locator("pre").innerText());
    await expect(dialog).toContainText(`${model.baseUrl}/chat/completions`);
    await expect.poll(shown).toEqual((await model.request(4)).body);
    await dialog.getByRole("combobox").selectOption({ label: "1 of 5" });
    await expect.poll(shown).toEqual((await model.request(0)).body);
    await picture(page, "request");
    await page.keyboard.press("Escape");
    await expect(button(page, "Request")).toBeFocused();
  });

  await test.step("the turn keeps the text that it used", async () => {
    const original = readFileSync(app.skills.pathOf("release"), "utf8");
    app.skills.write("release", { ...RELEASE, body: "Ask before every release." });
    app.skills.remove("writing/tone");
    await page.locator(".receipt summary").click();
    await expect(page.locator(".receipt .badge")).toHaveText(["changed since", "removed since"]);
    await picture(page, "receipt");
    await button(page.locator(".receipt"), "release").click();
    const dialog = page.getByRole("dialog", { name: "release, as this turn had it" });
    await expect(dialog.locator("pre")).toHaveText(original);
    await expect(dialog.getByText("changed since")).toBeVisible();
    await picture(page, "skill");
  });
});

test("a denied command does not run, and those allowed for the chat just run", async ({ app, chat, model, page }) => {
  await chat.open();
  model.toolCall("shell", { command: "touch made # <b>é\u202e\u200b</b>\r" }).text("I left it alone.");
  await chat.send("Make a file");
  // Its hidden characters show.
  await expect(approval(page).locator("pre")).toHaveText("touch made # <b>éU+202E U+200B</b>U+000D");
  await page.screenshot({ path: test.info().outputPath("hidden.png") });
  // Both answers leave before the first has come back, as they may from two tabs.
  await button(page, "Deny").evaluate((deny: HTMLElement) => {
    deny.click();
    deny.click();
  });

  await expect(page.getByText("I left it alone.")).toBeVisible();
  await expect(row(page, "shell").locator(".badge")).toHaveText("denied");
  await expect(page.getByRole("alert")).toHaveCount(0);
  expect(existsSync(path.join(app.workingDir, "made"))).toBe(false);

  // Allowed commands show their output, and can be stopped.
  model.toolCall("shell", { command: "true" }).toolCall("read", { path: "absent.txt" });
  model.toolCall("shell", { command: "seq 40; sleep 600" });
  await chat.send("Count");
  await page.getByRole("button", { name: /^Allow .+ in this chat$/ }).click();

  const counted = Array.from({ length: 40 }, (_, index) => index + 1).join("\n");
  await expect(page.locator(".live-output")).toHaveText(counted);
  await chat.reload();
  await expect(page.locator(".live-output")).toHaveText(counted);
  await page.screenshot({ path: test.info().outputPath("running.png") });
  await button(page, "Stop").click();
  await expect(page.locator(".tool .badge")).toHaveText(["denied", "failed", "interrupted"]);
  await expect(page.locator(".live-output")).toHaveCount(0);
});

test("a turn that runs out of steps can be continued, and the draft stays", async ({ app, chat, model, page }) => {
  await app.start({ config: (config) => void (config.agents[0].chat.contextTokens = 200_000) });
  await chat.open();
  for (let step = 0; step < STEP_LIMIT; step++) model.toolCall("list", { path: "." });
  model.text("That was all.");
  await chat.send("Look around");
  await chat.composer.fill("Half a thought");
  await expect(button(page, "Continue")).toBeVisible();
  await page.screenshot({ path: test.info().outputPath("continue.png") });
  await button(page, "Continue").click();

  await expect(page.getByText("That was all.")).toBeVisible();
  expect((await model.request(STEP_LIMIT)).userTexts.at(-1)).toBe("Continue");
  await expect(button(page, "Continue")).toHaveCount(0);
  await expect(chat.composer).toHaveValue("Half a thought");
});

test("the project folder is changed from the header", async ({ app, chat, consoleErrors, model, page }) => {
  consoleErrors.allow(/status of 400/);
  const folder = path.join(app.dir, "website");
  await chat.open();
  await button(page, "Project: project").click();
  const field = page.getByRole("textbox", { name: "Path" });
  await expect(field).toBeFocused();
  await expect(field).toHaveValue(app.workingDir);
  await field.fill(folder);
  await field.press("Enter");
  await expect(page.getByRole("alert")).toHaveText(`There is no folder at ${folder}.`);
  await picture(page, "folder");

  mkdirSync(folder);
  writeFileSync(path.join(folder, "index.txt"), "Welcome to the website.");
  await button(page, "Use this folder").click();
  await expect(button(page, "Project: website")).toBeFocused();
  model.toolCall("read", { path: "index.txt" });
  await chat.send("Read the index");
  expect((await model.request(1)).toolResults[0]).toContain("Welcome to the website.");
});

test("a long chat is summarised for the model and stays whole on the page", async ({ chat, model, page }) => {
  const summary = "The person pasted a long log.";
  await chat.open();
  await chat.send("word ".repeat(2600));
  await expect(page.locator(".receipt")).toHaveCount(1);
  model.text(summary);
  await chat.send("more ".repeat(2600));
  await expect(page.locator(".receipt")).toHaveCount(2);

  await expect(page.getByText(summary)).toHaveCount(0);
  await page.getByText("Earlier messages were summarised for the model").click();
  await expect(page.locator(".compaction .fold-body")).toHaveText(summary);
  await expect(page.locator(".user-message")).toHaveCount(2);
});
