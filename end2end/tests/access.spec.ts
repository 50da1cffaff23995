import type { Page } from "@playwright/test";
import { checkAccessibility, expect, test } from "../support";

const REFUSED = /status of 401/;

async function signIn(page: Page, token: string): Promise<void> {
  await page.getByLabel("Access token", { exact: true }).fill(token);
  await page.getByRole("button", { name: "Sign in" }).click();
}

test("without the link, the page offers to sign in, refuses a wrong token and takes the right one", async ({
  app,
  chat,
  consoleErrors,
  context,
  model,
  page,
}) => {
  consoleErrors.allow(REFUSED);
  await app.start();
  const response = await page.goto(app.origin);
  expect(response?.status()).toBe(401);
  await expect(page.getByRole("heading", { name: "Sign in to Skilldock" })).toBeVisible();
  await expect(page.getByLabel("Access token", { exact: true })).toBeEditable();
  await expect(page.getByRole("button", { name: "Sign in" })).toBeEnabled();
  await expect(page.getByRole("alert")).toBeHidden();
  expect(await page.content()).not.toContain(app.token);
  await checkAccessibility(page);

  await signIn(page, "not-the-token");
  await expect(page.getByRole("alert")).toContainText(/token/i);
  expect(await context.cookies()).toEqual([]);
  await checkAccessibility(page);

  await signIn(page, app.token);
  await chat.ready();
  await chat.send("Am I in?");
  expect((await model.request(0)).userTexts).toEqual(["Am I in?"]);
  expect(page.url()).not.toContain(app.token);
});

test("the link signs in, with a guarded cookie and a page that keeps to its origin", async ({
  app,
  chat,
  context,
  page,
}) => {
  const hosts = new Set<string>();
  page.on("request", (request) => hosts.add(new URL(request.url()).host));
  page.on("websocket", (socket) => hosts.add(new URL(socket.url()).host));
  await chat.open();
  const address = `${app.origin}/chat/${chat.sessionId}`;
  await expect(page, "the token leaves the address bar").toHaveURL(address);
  expect([...hosts]).toEqual([`127.0.0.1:${app.port}`]);

  await test.step("the cookie is HttpOnly, strict, named for the port, and not the token", async () => {
    const cookies = await context.cookies();
    expect(cookies).toMatchObject([
      { name: expect.stringContaining(String(app.port)), httpOnly: true, sameSite: "Strict" },
    ]);
    expect(cookies[0]?.value).not.toContain(app.token);
  });

  await test.step("a reload stays signed in, under a content security policy with a fresh nonce", async () => {
    const policy = (await page.reload())?.headers()["content-security-policy"];
    await chat.ready();
    await expect(chat.composer).toBeEditable();
    expect(policy).toMatch(/script-src[^;]*'nonce-[^']+'/);
    expect(policy).not.toMatch(/script-src[^;]*'unsafe-(inline|eval)'/);
    const again = await context.request.get(address);
    expect(again.status()).toBe(200);
    expect(again.headers()["content-security-policy"]).toContain("'nonce-");
    expect(again.headers()["content-security-policy"]).not.toBe(policy);
  });

  await test.step("the cookie alone cannot write", async () => {
    const countSessions = async (): Promise<number> =>
      (await app.api<{ sessions: unknown[] }>("GET", "/api/sessions")).sessions.length;
    const before = await countSessions();
    // This carries the browser's cookie, but not the secret in the page's storage.
    const headers = { origin: app.origin };
    const write = await context.request.post(`${app.origin}/api/sessions`, { data: {}, headers });
    expect(write.status()).toBe(401);
    expect(await countSessions()).toBe(before);
  });
});
