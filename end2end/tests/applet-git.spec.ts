import { chmodSync, rmSync } from "node:fs";
import type { Locator, Page } from "@playwright/test";
import { button, checkAccessibility, dockPage, expect, link, openApplet, Repository, test } from "../support";

const NAME = "src/-a #1 & é.ts";
const source = (rate: string): string =>
  `${"// Prices are in cents.\n".repeat(12)}export function total(net: number): number {\n  return net * ${rate};\n}\n`;

const names = (within: Locator, name: string): Locator =>
  within.getByRole("group", { name, exact: true }).getByRole("link");

async function picture(page: Page, state: string, colorScheme: "light" | "dark"): Promise<void> {
  await page.emulateMedia({ colorScheme });
  await checkAccessibility(page);
  await page.screenshot({ path: test.info().outputPath(`${state}.png`) });
}

test("changes are read, staged and committed", async ({ app, chat, page }) => {
  test.slow();
  await app.start();
  await page.goto(`${app.link}&applet=git-status&path=${encodeURIComponent(app.workingDir)}`);
  await chat.ready();
  const dock = dockPage(page);
  await expect(dock).toContainText("Not a git repository");

  const repo = new Repository(app.workingDir);
  repo.write(NAME, source("1.19"));
  repo.write("old.md", "# Orders\n");
  repo.commitAll("Start");
  repo.git("mv", "old.md", "README.md");
  repo.write(NAME, source("1.2"));
  repo.write("logo.bin", Buffer.from([0, 1, 2]));
  await expect(names(dock, "Changed")).toHaveText([NAME]);
  await expect(names(dock, "Staged")).toHaveText(["old.md → README.md"]);

  const message = dock.getByLabel("Commit message");

  await test.step("the list follows the disk while a message is typed", async () => {
    await message.fill("Raise the rate");
    repo.write("notes.txt", "No end");
    await page.evaluate(() => window.dispatchEvent(new Event("focus")));
    await expect(names(dock, "Untracked")).toHaveText(["logo.bin", "notes.txt"]);
    await expect(message).toBeFocused();
    await picture(page, "status", "light");
  });

  await test.step("the diff", async () => {
    await link(dock, NAME).click();
    await expect(dock.locator(".changes-line.added")).toHaveText("return net * 1.2;");
    await expect(dock.locator(".changes-line.added .code-keyword")).toHaveText("return");
    await expect(dock.locator(".changes-line.removed [data-n='14']")).toHaveCount(1);
    await button(dock, "Staged").click();
    await button(dock, "Show unstaged changes").click();
    await link(dock, "All files").click();
    await expect(dock).toContainText("This is a binary file");
    await expect(dock).toContainText("No newline at the end");
    await picture(page, "unified", "light");
    await button(dock, "Side by side").click();
    await page.reload();
    await expect(dock.locator(".changes-pair", { hasText: "1.19" })).toContainText("1.2;");
    await picture(page, "split", "dark");
    await link(dock, "Git changes").click();
  });

  await test.step("staging from the keyboard", async () => {
    await button(dock, "Stage logo.bin").press("Enter");
    await expect(names(dock, "Untracked")).toHaveText(["notes.txt"]);
    await expect(dock.locator(".git-move:focus")).toHaveCount(1);
    await button(dock, "Unstage logo.bin").click();
    await button(dock, "Stage all changed files").click();
    await expect(names(dock, "Staged")).toHaveText(["old.md → README.md", NAME]);
  });

  await test.step("a hook refuses, and the message is kept", async () => {
    const hook = repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho 'Lint found 2 problems'\nexit 1\n");
    chmodSync(hook, 0o755);
    // The list can show the last change before git has answered for it.
    await expect(button(dock, "Commit")).toBeEnabled();
    await message.press("Control+Enter");
    await expect(dock.getByRole("alert")).toContainText("Lint found 2 problems");
    await expect(message).toHaveValue("Raise the rate");
    rmSync(hook);
    await button(dock, "Commit").click();
    await expect(dock.getByRole("status")).toContainText("Committed [main");
    await expect(message).toHaveValue("");
    expect(repo.git("log", "-1", "--format=%s")).toBe("Raise the rate\n");
  });

  await page.setViewportSize({ width: 390, height: 780 });
  await openApplet(chat, "git-status", { path: app.workingDir });
  await expect(names(dock, "Untracked")).toHaveText(["logo.bin", "notes.txt"]);
  await picture(page, "phone", "dark");
});
