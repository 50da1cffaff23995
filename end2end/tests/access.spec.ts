import type { Page } from "@playwright/test";
import { checkAccessibility, expect, test } from "../support";

const REFUSED = /status of 401/;

async function signIn(page: Page, token: string): Promise<void> {
  await page.getByLabel("Access token", { exact: true }).fill(token);
  await page.getByRole("button", { name: "Sign in" }).click();
}

test.describe("without the link", () => {
  test.beforeEach(async ({ app, consoleErrors }) => {
    consoleErrors.allow(REFUSED);
    await app.start();
  });

  test("the page answers 401 and offers to sign in", async ({ app, page }) => {
    const response = await page.goto(app.origin);

    expect(response?.status()).toBe(401);
    await expect(page.getByRole("heading", { name: "Sign in to Skilldock" })).toBeVisible();
    await expect(page.getByLabel("Access token", { exact: true })).toBeEditable();
    await expect(page.getByRole("button", { name: "Sign in" })).toBeEnabled();
    await expect(page.getByRole("alert")).toBeHidden();
    expect(await page.content()).not.toContain(app.token);
  });

  test("a wrong token is refused with an alert, and can be corrected", async ({ app, chat, context, page }) => {
    await page.goto(app.origin);
    await signIn(page, "not-the-token");

    await expect(page.getByRole("alert")).toContainText(/token/i);
    expect(await context.cookies()).toEqual([]);
    await checkAccessibility(page);

    await signIn(page, app.token);
    await chat.ready();
  });

  test("the right token signs in, and the chat works", async ({ app, chat, model, page }) => {
    await page.goto(app.origin);
    await signIn(page, app.token);
    await chat.ready();
    await chat.send("Am I in?");

    expect((await model.request(0)).userTexts).toEqual(["Am I in?"]);
    expect(page.url()).not.toContain(app.token);
  });
});

test("the link signs in, and its token leaves the address bar", async ({ app, chat, page }) => {
  await chat.open();
  await expect(page).toHaveURL(`${app.origin}/chat/${chat.sessionId}`);

  await chat.reload();
  await expect(chat.composer).toBeEditable();
});

test("the cookie is HttpOnly, strict, named for the port, and not the token", async ({ app, chat, context }) => {
  await chat.open();

  const cookies = await context.cookies();
  expect(cookies).toMatchObject([
    { name: expect.stringContaining(String(app.port)), httpOnly: true, sameSite: "Strict" },
  ]);
  expect(cookies[0]?.value).not.toContain(app.token);
});

test("the page has a content security policy with a fresh nonce", async ({ chat, page }) => {
  await chat.open();
  const loadPolicy = async (): Promise<string | undefined> => {
    const response = await page.reload();
    await chat.ready();
    return response?.headers()["content-security-policy"];
  };

  const policy = await loadPolicy();
  expect(policy).toMatch(/script-src[^;]*'nonce-[^']+'/);
  expect(policy).not.toMatch(/script-src[^;]*'unsafe-(inline|eval)'/);
  expect(await loadPolicy()).not.toBe(policy);
});

test("the page loads nothing from another origin", async ({ app, chat, page }) => {
  const hosts = new Set<string>();
  page.on("request", (request) => hosts.add(new URL(request.url()).host));
  page.on("websocket", (socket) => hosts.add(new URL(socket.url()).host));

  await chat.open();

  expect([...hosts]).toEqual([`127.0.0.1:${app.port}`]);
});

test("the cookie alone cannot write", async ({ app, chat, context }) => {
  await chat.open();
  const countSessions = async (): Promise<number> =>
    (await app.api<{ sessions: unknown[] }>("GET", "/api/sessions")).sessions.length;
  const before = await countSessions();

  // These requests carry the browser's cookie, but not the secret in the page's storage.
  const read = await context.request.get(`${app.origin}/chat/${chat.sessionId}`);
  const write = await context.request.post(`${app.origin}/api/sessions`, { data: {}, headers: { origin: app.origin } });

  expect(read.status()).toBe(200);
  expect(write.status()).toBe(401);
  expect(await countSessions()).toBe(before);
});
