import type { Page } from "@playwright/test";
import { checkAccessibility, expect, test } from "../support";
import { SkillsMenu } from "../support/skills-menu";

const REVIEW = "Look over my change for bugs";

const answered = (page: Page): Promise<unknown> => page.waitForResponse("**/api/fn/suggest_skills");

test("a skill that fits the draft is offered quietly, and one click selects it", async ({ chat, model, page }) => {
  const row = page.getByRole("group", { name: "Skills that fit the draft" });
  const offers = row.locator("[aria-pressed]");
  await chat.open();
  const fieldBox = await chat.composer.boundingBox();

  await chat.composer.fill(REVIEW);
  await expect(offers).toHaveText(["review-diff"]);
  await expect(chat.composer).toBeFocused();
  expect(await chat.composer.boundingBox()).toEqual(fieldBox);
  await checkAccessibility(page);

  await chat.composer.fill("What is the capital of Australia?");
  await expect(row).toBeHidden();
  await chat.composer.fill(REVIEW);
  await expect(row).toBeVisible();
  await chat.composer.fill(`/${REVIEW}`);
  await expect(row).toBeHidden();

  // A dismissal lasts for one message.
  await chat.composer.fill(REVIEW);
  await row.getByRole("button", { name: "Dismiss suggestions" }).press("Enter");
  await expect(row).toBeHidden();
  await expect(chat.composer).toBeFocused();
  await chat.composer.clear();
  await chat.composer.fill(REVIEW);

  await expect(offers).toHaveText(["review-diff"]);
  const offerBox = await offers.boundingBox();
  await offers.click();
  await expect(offers).toHaveAttribute("aria-pressed", "true");
  expect(await offers.boundingBox()).toEqual(offerBox);
  await expect(chat.composer).toBeFocused();
  await expect(new SkillsMenu(page).button).toHaveAccessibleName("Skills (1)");
  await offers.click();
  await expect(new SkillsMenu(page).button).toHaveAccessibleName("Skills");
  await offers.click();

  const answer = answered(page);
  await chat.composer.fill(`${REVIEW}, please`);
  await answer;
  await expect(row).toBeHidden();
  await chat.composer.press("Enter");
  expect(JSON.stringify((await model.request(0)).body)).toContain("Review a change for bugs and missing tests.");
});
