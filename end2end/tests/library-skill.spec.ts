import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import { button, checkAccessibility, DEFAULT_REPLY, expect, test } from "../support";

const region = (page: Page, name: string): Locator => page.getByRole("region", { name, exact: true });

async function picture(page: Page, name: string): Promise<void> {
  await checkAccessibility(page);
  await page.screenshot({ path: test.info().outputPath(`${name}.png`) });
}

/** The page can show the new file before the editor knows that it is saved. */
async function save(page: Page): Promise<void> {
  await button(page, "Save").click();
  await expect(page.locator(".editor-state")).toHaveText("Saved");
}

test("a skill is made, broken, fixed, used and disabled", async ({ app, chat, page }) => {
  test.slow();
  await app.start();
  await page.goto(app.linkTo("/library/new"));
  await expect(page.getByLabel("Where to put it")).toHaveValue(app.skills.dir);
  await page.getByLabel("Name", { exact: true }).fill("Disk use");
  await expect(page.getByText("Put hyphens in place of spaces.")).toBeVisible();
  await page.getByLabel("Description").fill('Use when: a disk is "full".\nFinds what is large.');
  await page.getByRole("radio", { name: /With a script/ }).check();
  await picture(page, "new");
  await page.getByLabel("Name", { exact: true }).fill("disk-use");
  await button(page, "Create skill").click();

  const file = app.skills.pathOf("disk-use");
  const text = page.getByLabel("Text of SKILL.md");
  const findings = region(page, "Problems");
  await expect(text).toHaveValue(/^---\nname: disk-use\n/);
  await expect(findings).toHaveText("Valid: no problems");
  const original = readFileSync(file, "utf8");
  await text.fill("---\nNever closed\n");
  await save(page);
  await expect(page.getByText("Does not load", { exact: true })).toBeVisible();
  await text.fill(original.replace("name: disk-use", "name: other"));
  await save(page);
  await expect(findings).toContainText("name: other");
  await button(page, "Close the file").click();
  await findings.getByRole("button", { name: /Line 2/ }).click();
  await expect(page.getByText("Ln 2, Col 1")).toBeVisible();
  await picture(page, "finding");
  await text.fill(original);
  await save(page);
  await expect(findings).toHaveText("Valid: no problems");

  await button(page, "Use in a new chat").click();
  await expect(page).toHaveURL(/\/chat\//);
  await chat.ready();
  await chat.send("What fills my disk?");
  await expect(page.getByText(DEFAULT_REPLY)).toBeVisible();
  await expect(button(page, "Retry")).toBeVisible();
  await page.goBack();
  const turn = region(page, "Record").getByRole("link");
  await expect(turn).toHaveText(/What fills my disk\?Not read(?!Older)/);

  const question = page.getByRole("dialog", { name: "Discard unsaved changes?" });
  const script = region(page, "Files").getByRole("button", { name: /gather\.sh\s*Script/ });
  await script.click();
  await page.getByLabel("Text of scripts/gather.sh").fill("echo unsaved");
  for (const leave of [() => turn.click(), () => page.evaluate(() => history.forward())]) {
    await leave();
    await question.getByRole("button", { name: "Cancel" }).click();
    await expect(page).toHaveURL(/\/library\/skill/);
  }
  await button(page, "Edit").click();
  await question.getByRole("button", { name: "Discard" }).click();
  await text.fill(`${original}\nName the largest folder first.\n`);
  await save(page);
  await expect(turn).toContainText("Older version");
  await button(page, "Close the file").click();
  await expect(region(page, "Instructions")).toContainText("Name the largest folder first.");
  await picture(page, "skill");

  await button(page, "Disable").click();
  await expect(button(page, "Enable")).toBeVisible();
  expect(existsSync(path.join(path.dirname(file), ".SKILL.md"))).toBe(true);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 390, height: 1200 });
  await picture(page, "narrow");
  await button(page, "Enable").click();
  await expect(button(page, "Disable")).toBeVisible();
  await turn.click();
  await expect(page.locator(".turn.found")).toContainText("What fills my disk?");
});
