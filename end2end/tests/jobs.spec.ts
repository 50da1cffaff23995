import type { Locator, Page } from "@playwright/test";
import { checkAccessibility, expect, test } from "../support";

test.use({ ownContext: { timezoneId: "Asia/Tokyo", locale: "en-US", viewport: { width: 390, height: 860 } } });

// Hours away, so that the schedule cannot come due during a test.
const [HOUR, IN_TOKYO] = Math.abs(new Date().getUTCHours() - 8) > 6 ? ["08", /5:30\sPM/] : ["20", /5:30\sAM/];

const button = (within: Page | Locator, name: string): Locator => within.getByRole("button", { name, exact: true });

async function picture(page: Page, state: string, colorScheme: "light" | "dark"): Promise<void> {
  await page.emulateMedia({ colorScheme });
  await expect(page.locator(".jobs")).toBeVisible();
  await checkAccessibility(page);
  await page.screenshot({ path: test.info().outputPath(`${state}.png`) });
}

test("a job is made, waits for an approval, runs by itself and is deleted", async ({ app, chat, model, page }) => {
  test.slow();
  await app.start();
  await page.goto(`${app.link}&applet=jobs`);
  await chat.ready();
  const address = page.url();
  await expect(page.getByText("No jobs yet")).toBeVisible();

  await button(page, "New job").click();
  const form = page.getByRole("form");
  const preview = form.getByRole("status");
  await expect(form.getByLabel("Name", { exact: true })).toBeFocused();
  await form.getByLabel("Name", { exact: true }).fill("Morning review");
  await form.getByLabel("Prompt", { exact: true }).fill("Review what changed since yesterday.");
  await expect(form.getByLabel("Project folder")).toHaveValue(app.workingDir);
  await expect(form.getByLabel("Time zone")).toHaveValue("Asia/Tokyo");
  await form.getByLabel("Cron expression").fill("30 8 *");
  await expect(preview).toContainText("this has 3");
  await form.getByLabel("Cron expression").fill(`30 ${Number(HOUR)} * * *`);
  await form.getByLabel("Time zone").fill("UTC");
  await expect(preview).toContainText(`At ${HOUR}:30 (UTC)`);
  await expect(preview.getByRole("listitem")).toHaveText([IN_TOKYO, IN_TOKYO, IN_TOKYO]);
  await form.getByRole("searchbox").fill("review");
  await expect(form.getByRole("checkbox", { name: /^lists/ })).toBeHidden();
  await form.getByRole("checkbox", { name: /^review-diff/ }).check();
  await form.getByRole("checkbox", { name: /^Inline/ }).check();
  await picture(page, "form", "dark");
  await button(form, "Save").click();

  const job = page.getByRole("article", { name: "Morning review" });
  const runs = job.getByRole("listitem");
  await expect(job).toContainText(new RegExp(`Next run: .*${IN_TOKYO.source}`));
  model.toolCall("shell", { command: "touch reviewed" }).text("Nothing changed.");
  await button(job, "Run now").click();
  await expect(runs).toContainText(["Waiting for approval"]);
  await expect(button(job, "Run now")).toBeDisabled();
  expect(JSON.stringify(await model.request())).toContain("Name the riskiest line");
  await picture(page, "waiting", "dark");
  await job.getByRole("link", { name: "Answer in chat" }).click();
  await button(page, "Allow once").click();
  await expect(page.getByText("Nothing changed.").first()).toBeVisible();
  const firstRun = chat.sessionId;

  await page.goto(address);
  await expect(runs).toContainText([/Completed.*manual/]);
  await app.api("DELETE", `/api/sessions/${firstRun}`);
  await expect(runs).toContainText(["Chat deleted"]);
  await button(job, "Edit").click();
  await form.getByLabel("Prompt", { exact: true }).fill("A slip.");
  await button(form, "Cancel").click();
  await button(page.getByRole("dialog"), "Discard").click();
  await button(job, "Edit").click();
  await expect(form.getByLabel("Prompt", { exact: true })).toHaveValue("Review what changed since yesterday.");
  await expect(button(form, "Remove review-diff")).toBeVisible();
  await form.getByLabel("Schedule", { exact: true }).selectOption("At an interval");
  await form.getByLabel("Unit", { exact: true }).selectOption("seconds");
  await form.getByLabel("Every", { exact: true }).fill("5");
  await expect(preview).toContainText("Every 5 seconds");
  await button(form, "Save").click();
  await expect(runs).toContainText([/Completed.*scheduled/], { timeout: 30_000 });
  await button(job, "Pause").click();
  await expect(job).toContainText("Paused");
  await button(job, "History").click();
  await expect(runs.last()).toContainText("Chat deleted");
  await picture(page, "history", "light");
  await button(job, "Resume").click();
  await expect(job).toContainText("Next run:");

  await button(job, "Delete").click();
  await button(page.getByRole("dialog", { name: "Delete this job?" }), "Delete").click();
  await expect(page.getByText("No jobs yet")).toBeVisible();
});
