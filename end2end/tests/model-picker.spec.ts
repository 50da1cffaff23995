import type { Page } from "@playwright/test";
import { button, checkAccessibility, chooseModel, expect, field, modelPicker, test, type Config } from "../support";

const MANY = Array.from({ length: 400 }, (_, number) => `maker-${number % 8}/model-${number}`);
const offering = (models: string[]) => ({ config: (config: Config) => void (config.agents[0].chat.models = models) });
const search = (page: Page) => page.getByRole("combobox", { name: "Search models" });
const options = (page: Page) => page.getByRole("listbox", { name: "Models" }).getByRole("option");
const active = (page: Page) => page.locator(".model-option.active");

test("one of 400 models is found and chosen with the keyboard alone", async ({ app, chat, model, page }) => {
  await app.start(offering(MANY));
  await chat.open();
  await modelPicker(page).press("Enter");
  await expect(search(page)).toBeFocused();
  await expect(options(page)).toHaveCount(400);
  await expect(active(page)).toHaveText("maker-0/model-0 8k context");
  await page.keyboard.press("End");
  await expect(active(page)).toContainText("model-399");
  await expect(active(page)).toBeInViewport();

  await page.keyboard.type("nothing");
  await expect(page.getByText("No model has these words.")).toBeVisible();
  await checkAccessibility(page);
  await search(page).fill("MODEL39 maker7");
  await expect(options(page)).toHaveText([/model-39 /, /model-391 /, /model-399 /]);
  await expect(page.getByText("3 of 400")).toBeVisible();
  await checkAccessibility(page);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(modelPicker(page)).toHaveText("maker-7/model-391");
  await expect(modelPicker(page)).toBeFocused();

  // It opens on the chosen model, and Escape changes nothing.
  await page.keyboard.press("Enter");
  await expect(page.getByRole("listbox").getByRole("option", { selected: true })).toBeInViewport();
  await checkAccessibility(page);
  await page.keyboard.press("PageUp");
  await expect(active(page)).toContainText("model-381");
  await page.keyboard.press("Escape");
  await chat.send("Hello");
  expect((await model.request()).model).toBe("maker-7/model-391");
});

test("a chat keeps the highest thinking levels, and a model that is no longer listed", async ({ app, chat, page }) => {
  await chat.open();
  for (const [label, thinkingLevel] of [
    ["Extra high", "xhigh"],
    ["Max", "max"],
  ]) {
    await field(page, "Thinking").selectOption({ label });
    await expect
      .poll(() => app.api("GET", `/api/sessions/${chat.sessionId}`))
      .toMatchObject({ attributes: { thinkingLevel } });
  }
  await chooseModel(page, "other-model");
  const sessionId = chat.sessionId;
  await expect
    .poll(() => app.api("GET", `/api/sessions/${sessionId}`))
    .toMatchObject({ attributes: { model: "other-model" } });
  await page.goto("about:blank");
  await app.restart(offering(["test-model"]));
  await chat.goTo(sessionId);

  await expect(field(page, "Thinking")).toHaveValue("max");
  await expect(modelPicker(page)).toHaveText("other-model");
  await expect(modelPicker(page)).toHaveAttribute("title", /no longer lists it/);
  await modelPicker(page).click();
  await expect(options(page)).toHaveText(["other-model No longer listed", "test-model 8k context"]);
  await expect(options(page).first()).toHaveAttribute("aria-selected", "true");
  await options(page).last().click();
  await expect(modelPicker(page)).toHaveText("test-model");
  await expect(modelPicker(page)).toHaveAttribute("title", "Model");
});

test("the model's name stays whole in a narrow window", async ({ app, chat, page }) => {
  await app.start(offering(["a-model-with-a-long-name"]));
  await chat.open();
  await chat.send("Hello");
  for (const width of [500, 800, 1000]) {
    await page.setViewportSize({ width, height: 800 });
    const name = modelPicker(page).getByText("a-model-with-a-long-name");
    await expect.poll(() => name.evaluate((text) => text.scrollWidth - text.clientWidth)).toBe(0);
    await page.screenshot({ path: test.info().outputPath(`header-${width}.png`) });
  }
});

test("a service that had no models at first shows them once one has answered", async ({ app, chat, model, page }) => {
  model.listed = [];
  await app.start(offering([]));
  await chat.open();
  await expect(modelPicker(page)).toHaveText("No model");
  model.listed = ["late-model"];
  await chat.send("Hello");
  await expect(modelPicker(page)).toHaveText("late-model");
});

test("Settings searches 400 models, and its list is one stop for Tab", async ({ chat, model, page }) => {
  model.listed = MANY;
  await chat.open();
  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await page.getByRole("link", { name: "Add agent" }).click();
  await field(page, "Service").selectOption("Other OpenAI-compatible");
  await field(page, "Address").fill(model.baseUrl);
  await button(page, "Test connection").click();
  const list = page.getByRole("group", { name: "Models to offer" });
  await expect(list.getByRole("checkbox")).toHaveCount(400);
  await list.getByRole("checkbox").first().press("Tab");
  await expect(modelPicker(page, "Default model")).toBeFocused();

  // Enter on part of a name goes to the matches, and adds no model of that name.
  await field(page, "Models").fill("model39 maker7");
  await page.keyboard.press("Enter");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Space");
  await expect(list.getByRole("checkbox")).toHaveCount(3);
  await expect(modelPicker(page, "Default model")).toHaveText("maker-7/model-391");

  await modelPicker(page, "Default model").click();
  await search(page).fill("model-12");
  await page.keyboard.press("Enter");
  await expect(modelPicker(page, "Default model")).toHaveText("maker-4/model-12");
  await expect(page.getByText("Chats offer only the 2 ticked models.")).toBeVisible();
});
