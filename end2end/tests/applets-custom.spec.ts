import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import type { FrameLocator, Locator, Page } from "@playwright/test";
import { checkAccessibility, DEFAULT_REPLY, expect, test } from "../support";

const applet = (page: Page): FrameLocator => page.frameLocator(".custom-applet iframe");
const question = (page: Page): Locator => page.getByRole("group", { name: "Message from the applet" });

async function reloadApplet(page: Page): Promise<void> {
  const loaded = page.waitForEvent("framenavigated", (frame) => frame.url().endsWith("/document"));
  await page.getByRole("button", { name: "Reload" }).click();
  await (await loaded).waitForLoadState();
}

test("the example opens through sign-in, keeps its state, and sends only on a yes", async ({
  app,
  chat,
  page,
  context,
  consoleErrors,
}) => {
  consoleErrors.allow(/401/);
  cpSync(path.join(import.meta.dirname, "../../examples/checklist"), path.join(app.dataDir, "applets/checklist"), {
    recursive: true,
  });
  await app.start();
  await page.goto(`${app.origin}/?applet=checklist&title=Caf%C3%A9%20%231%20%26%20co&items=Test|Tag|Publish`);
  await page.getByLabel("Access token").fill(app.token);
  await page.getByRole("button", { name: "Sign in" }).click();
  await chat.ready();
  await expect(applet(page).getByRole("heading")).toHaveText("Café #1 & co");
  await applet(page).getByRole("checkbox", { name: "Test" }).check();

  const other = await context.newPage();
  await other.goto(page.url());
  await expect(applet(other).getByText("1 of 3 done")).toBeVisible();
  await applet(other).getByLabel("New step").fill("Announce");
  await applet(other).getByLabel("New step").press("Enter");
  await expect(applet(page).getByText("1 of 4 done")).toBeVisible();
  await other.close();

  await applet(page).getByLabel("Hide done").check();
  await expect(page).toHaveURL(/hide=done/);
  await reloadApplet(page);
  await expect(applet(page).getByRole("listitem")).toHaveCount(3);

  const report = "Café #1 & co:\n- [x] Test\n- [ ] Tag\n- [ ] Publish\n- [ ] Announce";
  await applet(page).getByRole("button", { name: "Tell the agent" }).click();
  await expect(question(page).locator("pre")).toHaveText(report);
  await applet(page).getByRole("button", { name: "Tell the agent" }).click();
  await expect(applet(page).getByText("Another message is waiting")).toBeVisible();
  await question(page).getByRole("button", { name: "Don’t send" }).click();
  await expect(applet(page).getByText("chose not to send")).toBeVisible();

  await applet(page).getByRole("button", { name: "Tell the agent" }).click();
  await expect(question(page).getByRole("button", { name: "Send", exact: true })).toBeEnabled();
  await checkAccessibility(page);
  await question(page).getByRole("button", { name: "Send", exact: true }).click();
  await expect(applet(page).getByText("Sent.")).toBeVisible();
  await expect(page.getByText(DEFAULT_REPLY)).toBeVisible();
  const { events } = await app.api<{ events: { type: string }[] }>("GET", `/api/sessions/${chat.sessionId}/events`);
  expect(events.filter((event) => event.type === "user_message")).toMatchObject([{ text: report }]);
});

test("an applet reaches nothing but the bridge", async ({ app, chat, page, consoleErrors }) => {
  consoleErrors.allow(/Content Security Policy|Fetch API cannot load/);
  const reached: string[] = [];
  const mock = createServer((request, response) => {
    reached.push(request.url ?? "");
    response.end();
  });
  await new Promise<void>((resolve) => mock.listen(0, "127.0.0.1", resolve));
  mock.unref();
  const mockUrl = `http://127.0.0.1:${(mock.address() as AddressInfo).port}`;
  const folder = path.join(app.dataDir, "applets/probe");
  mkdirSync(folder, { recursive: true });
  const files = {
    "meta.json": "{}",
    "content.html": '<output></output><a href="/?applet=probe&day=Tuesday">Next</a><!-- left open',
    "style.css": 'output::after { content: "</style>"; } output { color: rgb(1, 2, 3); }',
    "script.js": `const first = [appletAPI.getAppletSlug(), appletAPI.getSessionId(), "<!--<script></script>"];
      appletAPI.onUrlParamsChange(({ day }) => (document.querySelector("output").textContent = [...first, day].join(" ")));`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(folder, name), text);
  await app.start();
  await page.goto(`${app.link}&applet=probe&day=Monday`);
  await chat.ready();
  const output = applet(page).locator("output");
  await expect(output).toHaveText(`probe ${chat.sessionId} <!--<script></script> Monday`);
  await expect(output).toHaveCSS("color", "rgb(1, 2, 3)");
  await applet(page).getByRole("link", { name: "Next" }).click();
  await expect(output).toContainText("Tuesday");

  // The page gets this before the frame's own messages below.
  await page.evaluate(() => window.postMessage(JSON.stringify({ id: 1, type: "send", text: "Not the frame" }), "*"));
  const outcomes = await output.evaluate(async (_, url) => {
    const attempts: Record<string, () => unknown> = {
      cookie: () => document.cookie,
      storage: () => localStorage.length,
      page: () => window.parent.document.title,
      fetch: () => fetch(`${url}/fetch`, { mode: "no-cors" }),
      ownApi: () => fetch("/api/sessions", { mode: "no-cors" }),
      image: () => Object.assign(new Image(), { src: `${url}/image` }).decode(),
      otherApplet: () => window.appletAPI.updateAppletUrlParam("applet", "jobs"),
      hugeState: () => window.appletAPI.setAppletState({ text: "x".repeat(70_000) }),
      ownParam: () => window.appletAPI.updateAppletUrlParam("day", "a&applet=jobs"),
    };
    const worked: string[] = [];
    for (const [name, attempt] of Object.entries(attempts)) {
      await Promise.resolve()
        .then(attempt)
        .then(() => worked.push(name), String);
    }
    return worked;
  }, mockUrl);
  expect(outcomes).toEqual(["ownParam"]);
  await expect(page).toHaveURL(/\?applet=probe&day=a%26applet%3Djobs$/);
  await expect(question(page)).toHaveCount(0);

  const blocked = page.waitForEvent("console", (message) => message.text().includes("frame-src"));
  await output.evaluate((_, url) => void setTimeout(() => location.assign(`${url}/leave`)), mockUrl);
  await blocked;
  await reloadApplet(page);
  await expect(output).toContainText("a&applet=jobs");
  await fetch(`${mockUrl}/control`);
  expect(reached).toEqual(["/control"]);
  mock.close();
});
