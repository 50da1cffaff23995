import { readFileSync } from "node:fs";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import { button, checkAccessibility, expect, field, link, test } from "../support";
import type { ScriptedModel } from "../support/model";

const SKILL = { description: "Greets a sailor.", body: "Say AHOY." };
const dialog = (page: Page): Locator => page.getByRole("dialog");

async function shoot(page: Page, name: string): Promise<void> {
  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 1400 });
    await checkAccessibility(page);
    await page.screenshot({ path: test.info().outputPath(`${name}-${width}.png`) });
  }
}

/** The model reads the skill if it is on offer, follows it, and grades by its first word. */
function hailOnlyWithTheSkill(model: ScriptedModel): void {
  model.rule = (request): void => {
    const [sent, offered] = [JSON.stringify(request.messages), request.systemPrompt];
    if (offered.includes("You grade"))
      model.text(JSON.stringify([{ evidence: "Its first word.", pass: sent.includes("AHOY") }]));
    else if (sent.includes("AHOY")) model.text("AHOY!");
    else if (offered.includes("- hail:")) model.toolCall("read_skill", { id: "hail" });
    else model.text("Hello.");
  };
}

test("an answer becomes a test, and the tests give a verdict", async ({ app, chat, model, page }) => {
  test.slow();
  const evals = ["Ana", "Bo", "Cy", "Di", "Ed"].map((name) => ({
    prompt: `Greet ${name}`,
    assertions: [{ type: "contains", value: "AHOY" }],
  }));
  app.skills.write("hail", { ...SKILL, files: { "evals/evals.json": JSON.stringify({ evals }) } });
  await chat.open();
  model.text("AHOY, captain").text('["It sounds nautical."]');
  await chat.send("/hail Greet the captain");
  await button(page, "Save as a test").click();
  await expect(field(dialog(page), "Prompt")).toHaveValue("Greet the captain");
  await button(page, "Draft with the model").click();
  await expect(field(page, "Value")).toHaveValue("It sounds nautical.");
  await button(page, "Add an assertion").click();
  await field(page, "Kind").last().selectOption("Does not contain");
  await field(page, "Value").last().fill("Sorry");
  await shoot(page, "save");
  await button(dialog(page), "Save").click();
  await link(page, "Open the skill's tests").click();
  expect(readFileSync(path.join(app.skills.dir, "hail/evals/evals.json"), "utf8")).toContain("It sounds nautical.");

  hailOnlyWithTheSkill(model);
  await field(page, "Runs a case").selectOption("1");
  await expect(page.getByText("12 runs of 6 cases")).toBeVisible();
  await button(page, "Run").click();
  const result = page.getByRole("region", { name: "Result" });
  await expect(result).toContainText("On test-model, the skill helps: +92 points over 6 cases");
  await expect(result).toContainText(/A run with the skill took .+ One without the skill took/);
  const colour = (grade: string) =>
    button(result, grade)
      .first()
      .evaluate((mark) => getComputedStyle(mark).color.match(/\d+/g)!.map(Number));
  const [[passRed, passGreen], [failRed, failGreen]] = [await colour("1/1"), await colour("0/1")];
  expect([passGreen! > passRed!, failRed! > failGreen!]).toEqual([true, true]);
  await shoot(page, "verdict");

  await button(result, "1/2").click();
  await expect(dialog(page).getByRole("group", { name: "Transcript" })).toContainText("Hello.");
  await button(page, "Mark as passed: It sounds nautical.").click();
  await expect(button(page, "Undo my grade: It sounds nautical.")).toBeVisible();
  await shoot(page, "run");
  await page.keyboard.press("Escape");
  await expect(result).toContainText("+83 points");

  await button(page, "Edit case 1").click();
  await field(dialog(page), "Prompt").fill("Greet the cook");
  await button(dialog(page), "Save").click();
  await expect(page.getByRole("region", { name: "Cases" })).toContainText("Greet the cook");

  app.skills.write("hail", { ...SKILL, body: "Say nothing." });
  await expect(result).toContainText("The skill has changed since.");
  await page.getByRole("button", { name: /^Changes since/ }).click();
  await expect(dialog(page)).toContainText("Say nothing.");
  await button(page, "Restore this version").click();
  await expect(result).not.toContainText("The skill has changed since.");
  await page.getByRole("link", { name: "Library" }).last().click();
  await expect(page.locator(".shelf-row").filter({ hasText: "hail" })).toContainText(/Helps|Cannot tell/);
});
