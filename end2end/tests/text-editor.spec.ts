import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import { checkAccessibility, expect, test } from "../support";

const button = (page: Page, name: string): Locator =>
  page.locator(".editor").getByRole("button", { name, exact: true });
const text = (page: Page): Locator => page.getByRole("textbox", { name: /^Text of / });
const state = (page: Page): Locator => page.locator(".editor-state");
const footer = (page: Page): Locator => page.locator(".editor-footer");
const read = (file: string): string => readFileSync(file, "utf8");

async function edit(page: Page, file: string, more: Record<string, string> = {}): Promise<void> {
  const query = Object.entries({ file, ...more }).map(([key, value]) => `&${key}=${encodeURIComponent(value)}`);
  await page.goto(`${page.url().split("?")[0]}?applet=text-editor${query.join("")}`);
}

/** Changes the file, and returns to the window, which makes the editor look without waiting for its timer. */
async function changeOnDisk(page: Page, file: string, content: string): Promise<void> {
  writeFileSync(file, content);
  await page.evaluate(() => window.dispatchEvent(new Event("focus")));
}

test("a file is edited, saved and followed", async ({ app, chat, page }) => {
  test.slow();
  const file = path.join(app.workingDir, "notes #1 & é.md");
  const lines = Array.from({ length: 500 }, (_, index) => `line ${index + 1}\r\n`).join("");
  writeFileSync(file, lines);
  await chat.open();
  await edit(page, file, { line: "300" });
  await expect(footer(page)).toContainText(/Ln 300, Col 1.*UTF-8.*CRLF/);
  await expect(page.locator(".editor-gutter")).toContainText(/^2\d\d\s/);

  await page.keyboard.press("Tab");
  await expect(state(page)).toHaveText("Unsaved");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(state(page)).toHaveText("Saved");

  // The save is held back until more has been typed.
  let release = (): void => {};
  const typed = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/api/fn/text_file", async (route) => {
    if (route.request().postData()?.includes('"Save"')) await typed;
    await route.continue();
  });
  await page.keyboard.type("A");
  await page.keyboard.press("ControlOrMeta+s");
  await expect(state(page)).toHaveText("Saving…");
  await page.keyboard.type("B");
  release();
  await expect(state(page)).toHaveText("Unsaved");
  expect(read(file)).toBe(lines.replace("line 300", "Aline 300"));
  await page.keyboard.press("ControlOrMeta+s");
  await expect(state(page)).toHaveText("Saved");
  expect(read(file)).toBe(lines.replace("line 300", "ABline 300"));

  const scrolled = await text(page).evaluate((area) => area.scrollTop);
  writeFileSync(file, `first\r\n${read(file)}last\r\n`);
  await expect(footer(page)).toContainText("Ln 301, Col 3");
  expect(await text(page).evaluate((area) => area.scrollTop)).toBe(scrolled);
  await page.screenshot({ path: test.info().outputPath("editing.png") });
  await page.keyboard.press("Escape");
  await page.keyboard.press("Tab");
  await expect(page.getByRole("checkbox", { name: "Wrap" })).toBeFocused();

  chmodSync(file, 0o444);
  await expect(state(page)).toHaveText("Read-only");
  await expect(text(page)).not.toBeEditable();

  writeFileSync(path.join(app.workingDir, "logo.png"), "PNG\0");
  await edit(page, "logo.png");
  await expect(page.getByText("is a binary file")).toBeVisible();
  await expect(page.getByRole("link", { name: "Open in the image viewer" })).toBeVisible();
  await page.screenshot({ path: test.info().outputPath("binary.png") });
});

test("neither side's changes are lost", async ({ app, chat, page }) => {
  test.slow();
  const file = path.join(app.workingDir, "plan.md");
  const conflict = page.getByRole("group", { name: "Conflict" });
  page.on("dialog", (dialog) => void dialog.accept());
  await chat.open();
  await edit(page, file);
  await expect(state(page)).toHaveText("New file");
  await text(page).fill("one\ntwo\nthree\n");
  expect(existsSync(file)).toBe(false);
  await button(page, "Save").click();
  await expect(state(page)).toHaveText("Saved");

  await text(page).fill("mine\ntwo\nthree\n");
  writeFileSync(file, "one\ntwo\ntheirs\n");
  await page.keyboard.press("ControlOrMeta+s");
  await expect(page.getByText("Not saved. The file has changed on disk.")).toBeVisible();
  expect(read(file)).toBe("one\ntwo\ntheirs\n");
  await page.reload();
  await expect(text(page)).toHaveValue("mine\ntwo\nthree\n");
  await expect(conflict.locator(".diff-line.added").last()).toHaveText("+theirs");
  for (const [colorScheme, width] of [
    ["light", 390],
    ["dark", 1280],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 780 });
    await checkAccessibility(page);
    await page.screenshot({ path: test.info().outputPath(`conflict-${colorScheme}.png`) });
  }
  await button(page, "Merge").click();
  await expect(text(page)).toHaveValue("mine\ntwo\ntheirs\n");

  await changeOnDisk(page, file, "second\n");
  await button(page, "Use the disk's").click();
  await expect(text(page)).toHaveValue("second\n");
  await button(page, "Restore").click();
  await expect(text(page)).toHaveValue("mine\ntwo\ntheirs\n");

  await changeOnDisk(page, file, "third\n");
  await button(page, "Keep mine").click();
  await page.keyboard.press("ControlOrMeta+s");
  await expect(state(page)).toHaveText("Saved");
  expect(read(file)).toBe("mine\ntwo\ntheirs\n");
  await button(page, "Restore").click();
  await expect(text(page)).toHaveValue("third\n");
  await button(page, "Revert").click();
  await expect(state(page)).toHaveText("Saved");

  rmSync(file);
  await expect(page.getByText("This file was deleted on disk.")).toBeVisible();
  await button(page, "Save").click();
  await expect(state(page)).toHaveText("Saved");
  expect(read(file)).toBe("mine\ntwo\ntheirs\n");
});
