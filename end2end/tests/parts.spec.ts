import { checkAccessibility, expect, test } from "../support";

const LIBRARY_CODE = /\/split_pages\.wasm$/;

test("an empty chat loads one module, and other code comes when it is needed", async ({ chat, page }) => {
  const modules: string[] = [];
  page.on("request", (request) => {
    if (request.url().endsWith(".wasm")) modules.push(request.url());
  });
  await chat.open();
  // Once: a preload that the script does not use would be a second request.
  expect(modules).toEqual([expect.stringMatching(/\/skilldock_bg\.wasm$/)]);
  await chat.send("Hello");
  await expect(page.getByRole("button", { name: "Copy answer" })).toBeVisible();
  expect(modules).toContainEqual(expect.stringMatching(/turns\.wasm$/));
  expect(modules.length, "each file is a request that the first answer waits for").toBeLessThan(20);

  await page.getByRole("link", { name: "Library" }).click();
  await expect(page.getByRole("heading", { name: "Library", level: 1 })).toBeVisible();
  expect(modules).toContainEqual(expect.stringMatching(LIBRARY_CODE));
});

test("code that does not arrive says so, and can be asked for again", async ({ chat, consoleErrors, page }) => {
  consoleErrors.allow(/net::ERR_FAILED|Failed to fetch/);
  await chat.open();
  await page.route(LIBRARY_CODE, (route) => route.abort());
  await page.getByRole("link", { name: "Library" }).click();
  await expect(page.getByRole("heading", { name: "This page could not be loaded" })).toBeVisible();
  await checkAccessibility(page);

  await page.unroute(LIBRARY_CODE);
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByRole("heading", { name: "Library", level: 1 })).toBeVisible();
});
