import type { Page } from "@playwright/test";
import { button, checkAccessibility, chooseModel, expect, link, modelPicker, test } from "../support";

const cells = (page: Page, subject: string) =>
  page.getByRole("table", { name: `Usage by ${subject}` }).locator("tbody :is(th, td)");

test("a failed load is tried again, and no usage says how to get some", async ({ chat, consoleErrors, page }) => {
  consoleErrors.allow(/net::ERR_FAILED/);
  await chat.open();
  await page.route("**/api/fn/usage", (route) => route.abort());
  await link(page, "Usage").click();
  await expect(page.getByRole("alert")).toContainText("The usage could not be loaded.");
  await page.unroute("**/api/fn/usage");
  await button(page, "Try again").click();
  await expect(page.getByRole("heading", { name: "No usage in the last 30 days" })).toBeVisible();

  await link(page, "Show all time").click();
  await expect(page.getByRole("heading", { name: "No usage yet" })).toBeVisible();
  await page.reload();
  await expect(link(page, "All time")).toHaveAttribute("aria-current", "true");
  await expect(page.getByRole("heading", { name: "No usage yet" })).toBeVisible();
  await checkAccessibility(page);
  await button(page, "Start a chat").click();
  await chat.ready();
});

test("turns show as they end, and a model with no price shows no cost", async ({ app, chat, model, page }) => {
  await chat.open();
  await app.api("PATCH", `/api/sessions/${chat.sessionId}/attributes`, { selectedSkillIds: ["lists", "notes"] });
  model.toolCall("read_skill", { id: "lists" }).text("Done.");
  await chat.send("One");
  await expect(page.locator(".receipt")).toHaveText("lists read · notes not used · 300 tokens");
  await expect(page.locator(".chat-header")).not.toContainText("$");
  await chooseModel(page, "other-model");
  const reply = model.held().send("Working");
  await chat.send("Two");
  await expect(page.getByText("Working")).toBeVisible();

  await link(page, "Usage").click();
  const first = ["test-model", "1", "240", "60", "Unknown"];
  await expect(cells(page, "model")).toHaveText(first);
  await expect(cells(page, "skill")).toHaveText(["lists", "1", "240", "60", "Unknown"]);
  reply.finish();
  await expect(cells(page, "model")).toHaveText([...first, "other-model", "1", "120", "30", "Unknown"]);
  await expect(page.getByRole("definition")).toHaveText(["Unknown", "2", "360", "90"]);
  await expect(page.getByRole("main")).not.toContainText("$");
  await expect(page.getByRole("img", { name: "Tokens by day" }).locator(".usage-bar").first()).toBeVisible();

  await page.setViewportSize({ width: 390, height: 800 });
  await link(page, "7 days").click();
  await page.locator(".usage-plot").hover({ position: { x: 5, y: 50 } });
  await expect(page.locator(".usage-day")).toContainText("No turns");
  expect(await page.locator(".usage").evaluate((area) => area.scrollWidth)).toBe(390);
});

test("a price shows in the picker, on each receipt, for the chat and on the page", async ({ app, chat, page }) => {
  // Each answer has 120 tokens in and 30 out.
  await app.start({ config: (config) => void (config.agents[0].chat.prices = { input: 500, output: 2000 }) });
  await chat.open();
  for (const [count, total] of ["~$0.12", "~$0.24"].entries()) {
    await chat.send("Hello");
    await expect(page.locator(".receipt").nth(count)).toContainText("~$0.12");
    await expect(page.locator(".chat-cost")).toContainText(total);
  }
  await modelPicker(page).click();
  await expect(page.locator(".model-facts").first()).toContainText("$500");
  await page.keyboard.press("Escape");
  await link(page, "Usage").click();
  await expect(cells(page, "model")).toHaveText(["test-model", "2", "240", "60", "~$0.24"]);
});

// At any hour, one of these is on another date than UTC.
const [EAST, WEST] = ["Pacific/Kiritimati", "Pacific/Pago_Pago"];

test.describe("far from UTC", () => {
  test.use({ ownContext: { timezoneId: EAST } });

  test("days are those of each browser", async ({ app, chat, openTab, page }) => {
    await chat.open();
    await chat.send("Hello");
    await expect(page.locator(".receipt")).toBeVisible();
    const { events } = await app.api<{ events: { at: number }[] }>("GET", `/api/sessions/${chat.sessionId}/events`);
    const other = await openTab(undefined, { timezoneId: WEST });

    for (const [tab, timeZone] of [
      [page, EAST],
      [other.page, WEST],
    ] as const) {
      const day = new Date(events.at(-1)!.at).toLocaleDateString("en-US", { dateStyle: "medium", timeZone });
      await link(tab, "Usage").click();
      await tab.getByText("Show the days as a table").click();
      await expect(cells(tab, "day")).toHaveText([day, "1", "120", "30", "Unknown"]);
    }
  });
});
