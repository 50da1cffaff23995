import { execSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import { button, expect, field, picture, test, type App, type ScriptedModel } from "../support";

const approval = (page: Page): Locator => page.getByRole("group", { name: "Approval" });
const changes = (page: Page): Locator => page.getByRole("group", { name: "Changed files" }).last();
const menu = (page: Page): Locator => page.getByRole("dialog", { name: "Approvals" });

const shell = (app: App, script: string): string =>
  execSync(script, { cwd: app.workingDir, env: { PATH: process.env.PATH, HOME: app.homeDir }, encoding: "utf8" });

function write(folder: string, relative: string, text: string): void {
  mkdirSync(path.dirname(path.join(folder, relative)), { recursive: true });
  writeFileSync(path.join(folder, relative), text);
}

async function chooseSandboxed(page: Page): Promise<void> {
  await button(page, "Ask").click();
  await menu(page)
    .getByRole("radio", { name: /^Sandboxed/ })
    .check();
  await page.keyboard.press("Escape");
  await expect(button(page, "Sandboxed")).toBeFocused();
}

function scriptWrite(model: ScriptedModel, file: string): void {
  model.toolCall("write", { path: file, content: "one\n" }).text(`I wrote ${file}.`);
}

test("a dependency is fetched, used, tested, undone, done again and committed, with one approval", async ({
  app,
  chat,
  model,
  page,
}) => {
  test.slow();
  write(app.dir, "package/package.json", '{"name": "shout", "version": "1.0.0"}');
  write(app.dir, "package/index.js", "module.exports = (text) => text.toUpperCase();\n");
  const tarball = execSync("tar cz package", { cwd: app.dir });
  const registry = createServer((_, response) => response.end(tarball)).listen(0, "127.0.0.1");
  await once(registry, "listening");
  const address = `http://127.0.0.1:${(registry.address() as AddressInfo).port}`;
  write(app.homeDir, ".npmrc", `registry=${address}\naudit=false\nfund=false\nupdate-notifier=false\n`);
  write(app.workingDir, "package.json", '{"name": "greeter", "scripts": {"test": "node test.js"}}\n');
  write(app.workingDir, ".gitignore", "node_modules\n");
  write(app.workingDir, "greet.js", "module.exports = () => 'hello';\n");
  write(app.workingDir, "test.js", "require('assert').equal(require('./greet')(), 'HELLO'); console.log('passed');\n");
  shell(app, "git init -q; git config user.name T; git config user.email t@example.com; git add -A; git commit -qm A");
  write(app.workingDir, "greet.js", "// Not committed yet.\nmodule.exports = () => 'hello';\n");
  const install = { command: `npm install ${address}/shout.tgz`, access: "network" };
  const scriptTask = (answer: string): void => {
    model
      .toolCall("shell", install)
      .toolCall("edit", { path: "greet.js", oldText: "'hello'", newText: "require('shout')('hello')" })
      .toolCall("shell", { command: "npm test" })
      .text(answer);
  };

  await chat.open();
  await chooseSandboxed(page);
  model.toolCall("shell", { command: install.command });
  scriptTask("The test passes.");
  await chat.send("Make the greeting loud");
  await expect(approval(page).getByRole("heading")).toHaveText("Run this command with the network?");
  expect((await model.request(1)).toolResults.at(-1)).toContain('run it again with access "network"');
  await picture(page, "network");
  await button(page, "Allow “npm install …” with the network in this chat").click();
  await expect(changes(page)).toContainText("3 files changed");
  expect((await model.request(4)).toolResults.at(-1)).toContain("passed");

  await button(changes(page), "Review").click();
  const review = page.getByRole("dialog", { name: "Changed files" });
  await expect(review.locator("summary")).toHaveText(["greet.js", "package-lock.jsonadded", "package.json"]);
  await expect(review.locator(".diff-line.added").first()).toContainText("require('shout')");
  await picture(page, "review");
  await page.keyboard.press("Escape");

  await button(changes(page), "Undo").click();
  await expect(changes(page)).toContainText("Undone");
  expect(shell(app, "git status --short; head -1 greet.js")).toBe(" M greet.js\n// Not committed yet.\n");
  await picture(page, "undone");

  scriptTask("It passes again.");
  await chat.send("Do it again");
  await expect(page.getByText("It passes again.")).toBeVisible();
  model.toolCall("shell", { command: "git add -A && git commit -m Shout" }).text("It is committed.");
  await chat.send("Commit it");
  await expect(page.getByText("It is committed.")).toBeVisible();
  expect(shell(app, "git status --short; git log -1 --format=%s; node test.js")).toBe("Shout\npassed\n");
  registry.close();

  await button(page, "Sandboxed").click();
  await expect(menu(page).getByRole("listitem")).toContainText(["“npm install …” with the network"]);
  await picture(page, "menu");
  await menu(page)
    .getByRole("button", { name: /^Revoke/ })
    .click();
  await expect(menu(page).getByText("Nothing yet.")).toBeVisible();
});

test("a conflict is named, and Retry and Edit offer to undo", async ({ app, chat, model, page }) => {
  const exists = (file: string): boolean => existsSync(path.join(app.workingDir, file));
  await chat.open();
  await chooseSandboxed(page);
  scriptWrite(model, "a.txt");
  await chat.send("Write");
  await expect(changes(page)).toContainText("1 file changed");
  write(app.workingDir, "a.txt", "mine\n");
  await chat.reload();
  await button(changes(page), "Undo").press("Enter");
  await expect(changes(page)).toContainText("left alone: a.txt.");
  await expect(button(changes(page), "Undo")).toBeFocused();
  await picture(page, "conflict");
  await button(page, "Undo these too").click();
  await button(changes(page), "Redo").click();
  await expect(button(changes(page), "Undo")).toBeVisible();
  expect(readFileSync(path.join(app.workingDir, "a.txt"), "utf8")).toBe("mine\n");

  write(app.workingDir, "a.txt", "one\n");
  scriptWrite(model, "b.txt");
  await button(page, "Retry").click();
  await button(page, "Undo and retry").click();
  await expect(page.getByText("I wrote b.txt.")).toBeVisible();
  expect([exists("a.txt"), exists("b.txt")]).toEqual([false, true]);

  await button(page, "Edit message").click();
  await expect(page.getByRole("checkbox", { name: /^First undo/ })).toBeChecked();
  await page.screenshot({ path: test.info().outputPath("edit.png") });
  model.text("Nothing to write.");
  await button(page, "Resend").click();
  await expect(page.getByText("Nothing to write.")).toBeVisible();
  expect(exists("b.txt")).toBe(false);
});

test("a secret file asks, and a denial carries its reason", async ({ app, chat, model, page }) => {
  write(app.workingDir, ".env", "API_KEY=hush-hush\n");
  await chat.open();
  model.toolCall("read", { path: ".env" }).text("Understood.");
  await chat.send("Look at the settings");
  await expect(approval(page).getByRole("heading")).toHaveText("Let the model read this file?");
  await field(page, "Reason for denying").fill("Use the example file.");
  await page.keyboard.press("Enter");
  const request = await model.request(1);
  expect(request.toolResults[0]).toContain("They said: Use the example file.");
  expect(JSON.stringify(request.body)).not.toContain("hush");
});

test("started at home, a chat offers to choose a project, and then to trust it", async ({ app, chat, page }) => {
  const project = path.join(app.workingDir, "clone");
  write(project, ".claude/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Deploys.\n---\nShip it.\n");
  await app.start({ env: { HOME: app.workingDir }, config: (config) => void delete config.agents[0].skillsRoots });
  await chat.open();
  const banner = page.getByRole("group", { name: "About this project" });
  await expect(button(page, "Project: No project")).toBeVisible();
  await expect(banner).toContainText("cannot change your files");
  await picture(page, "no-project");

  await button(banner, "Choose a project").click();
  await field(page, "Path").fill("~");
  await button(page, "Use this folder").click();
  await expect(button(page, "Use it anyway")).toBeVisible();
  await page.screenshot({ path: test.info().outputPath("home.png") });
  await field(page, "Path").fill("~/clone");
  await button(page, "Use this folder").click();
  await expect(banner).toContainText(`${project} brings 1 skill.`);
  await picture(page, "trust");

  await button(banner, "Trust this project").click();
  await expect(banner).toBeHidden();
  await button(page, "Ask").click();
  await expect(menu(page).getByRole("checkbox", { name: /^Trust this project/ })).toBeChecked();
  await menu(page)
    .getByRole("checkbox", { name: /^Start new chats here/ })
    .check();
  await expect
    .poll(() => app.api("POST", "/api/sessions", { workingDir: project }))
    .toMatchObject({ attributes: { approvalMode: "sandboxed" } });
});
