import type { Page, WebSocketRoute } from "@playwright/test";
import { CONNECTION_LOST, DEFAULT_REPLY, expect, modelPicker, test } from "../support";

/** Stands between the page and its server, so that a test can break the socket while both run. */
class Link {
  private sockets: WebSocketRoute[] = [];
  private isDown = false;
  /** What the server sends is lost, with no sign that the link is broken. */
  isDeaf = false;

  static async to(page: Page): Promise<Link> {
    const link = new Link();
    await page.routeWebSocket("**/ws", async (socket) => {
      if (link.isDown) return socket.close();
      const server = socket.connectToServer();
      server.onMessage((frame) => link.isDeaf || socket.send(frame));
      link.sockets.push(socket, server);
    });
    return link;
  }

  async cut(): Promise<void> {
    this.isDown = true;
    for (const socket of this.sockets.splice(0)) await socket.close();
  }

  restore(): void {
    this.isDown = this.isDeaf = false;
  }
}

test("a reconnect or a reload in mid-answer loses and doubles nothing", async ({ chat, model, page }) => {
  const link = await Link.to(page);
  await chat.open();
  const reply = model.held().send("One,");
  await chat.send("Count");
  await expect(page.getByText("One,")).toBeVisible();

  await link.cut();
  await expect(page.getByText("Reconnecting…")).toBeVisible();
  await expect(page.locator("html")).not.toHaveAttribute("data-joined");
  reply.send(" two,");
  link.restore();
  await expect(page.locator(".answer .markdown")).toHaveText(["One, two,"]);
  await expect(page.getByText("Reconnecting…")).toBeHidden();

  reply.send(" three,");
  await chat.reload();
  await expect(page.locator(".answer .markdown")).toHaveText(["One, two, three,"]);
  reply.send(" four,");
  await expect(page.locator(".answer .markdown")).toHaveText(["One, two, three, four,"]);

  await link.cut();
  reply.send(" five.").finish();
  link.restore();
  await expect(page.getByRole("button", { name: "Retry" })).toBeVisible();
  await expect(page.locator(".answer .markdown")).toHaveText(["One, two, three, four, five."]);
  await expect(page.locator(".user-message")).toHaveText(["Count"]);
  expect(model.requests).toHaveLength(1);
});

test.describe("with a fake clock", () => {
  test.use({ ownContext: {} });

  test("a link that falls silent is replaced, and an unacknowledged message runs once", async ({
    chat,
    model,
    page,
  }) => {
    await page.clock.install();
    const link = await Link.to(page);
    await chat.open();
    link.isDeaf = true;
    await chat.send("Only once");
    await model.request();

    await page.clock.runFor(21_000);
    await expect(page.locator("html")).not.toHaveAttribute("data-joined");
    link.restore();
    await expect(async () => {
      await page.clock.fastForward(10_000);
      await expect(page.getByText(DEFAULT_REPLY)).toBeVisible({ timeout: 2000 });
    }).toPass();
    await expect(page.locator(".user-message")).toHaveText(["Only once"]);
    expect(model.requests).toHaveLength(1);
  });
});

test("a message written while the link is down is sent after a reload", async ({ chat, model, page }) => {
  const link = await Link.to(page);
  await chat.open();
  await link.cut();
  await chat.send("Keep this");
  await page.reload();
  await expect(page.getByText("Will be sent when the server is back")).toBeVisible();

  link.restore();
  await expect(page.getByText(DEFAULT_REPLY)).toBeVisible();
  await expect(page.locator(".user-message")).toHaveText(["Keep this"]);
  expect(model.requests.map((request) => request.userTexts)).toEqual([["Keep this"]]);
});

test("each chat keeps its own draft, through a reload", async ({ app, chat }) => {
  await chat.open();
  const first = chat.sessionId;
  await chat.composer.fill("Half a\nthought");
  await chat.reload();
  await expect(chat.composer).toHaveValue("Half a\nthought");

  await chat.goTo((await app.api<{ sessionId: string }>("POST", "/api/sessions", {})).sessionId);
  await expect(chat.composer).toHaveValue("");
  await chat.goTo(first);
  await expect(chat.composer).toHaveValue("Half a\nthought");
});

test("a refused message returns to the composer, with the reason", async ({ app, chat, model, page }) => {
  await chat.open();
  const reply = model.held();
  await chat.send("Running");
  await reply.requested();
  for (let count = 1; count <= 100; count++) {
    await app.api("POST", `/api/sessions/${chat.sessionId}/messages`, { text: `Waiting ${count}` });
  }

  await chat.send("One too many");
  await expect(page.getByRole("alert")).toContainText("The message was not sent.");
  await expect(chat.composer).toHaveValue("One too many");
  await expect(page.locator(".pending")).toHaveCount(100);
});

test("a change that cannot be saved is undone, and says so", async ({ app, chat, consoleErrors, page }) => {
  consoleErrors.allow(CONNECTION_LOST);
  await chat.open();
  await modelPicker(page).click();
  await expect(page.getByRole("listbox", { name: "Models" })).toBeVisible();
  await app.kill();
  await page.getByRole("option", { name: "other-model" }).click();
  // A request that the kill cut off may have an alert of its own.
  await expect(page.getByRole("alert").filter({ hasText: "The change was not saved." })).toBeVisible();
  await expect(modelPicker(page)).toHaveText("test-model");
});

test("after kill -9 the turn is interrupted, and the queue waits for Resume", async ({
  app,
  chat,
  consoleErrors,
  model,
  page,
}) => {
  consoleErrors.allow(CONNECTION_LOST);
  await chat.open();
  model.held().send("Half an answer");
  await chat.send("first");
  await expect(page.getByText("Half an answer")).toBeVisible();
  await chat.send("second");
  await expect(page.getByText("Queued", { exact: true })).toBeVisible();

  await app.restart();
  await expect(page.getByText("Interrupted")).toBeVisible();
  await expect(page.getByRole("button", { name: "Resume" })).toBeVisible();
  await expect(page.locator(".user-message")).toHaveText(["first", "second"]);
  expect(model.requests).toHaveLength(1);

  await page.getByRole("button", { name: "Resume" }).click();
  await expect(page.getByText(DEFAULT_REPLY)).toBeVisible();
  expect((await model.request(1)).userTexts.join()).toMatch(/first[^]*second/);
});

test("a page that has lost its secret goes to sign in", async ({ chat, page }) => {
  await chat.open();
  const refresh = page.getByRole("button", { name: "Refresh" });
  await expect(refresh).toBeEnabled();
  // In one task, or another request may miss the secret first and take the button away.
  await refresh.evaluate((button: HTMLElement) => {
    setTimeout(() => {
      localStorage.clear();
      button.click();
    });
  });
  await expect(page).toHaveURL(/\/sign-in$/);
  await expect(page.getByRole("heading", { name: "Sign in to Skilldock" })).toBeVisible();
});
