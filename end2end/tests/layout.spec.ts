import type { Page } from "@playwright/test";
import { checkAccessibility, expect, test, type App, type ChatPage } from "../support";

const PHONE = { width: 390, height: 780 };

const dock = (page: Page) => page.getByRole("region", { name: "Dock" });

async function openFiles(app: App, chat: ChatPage): Promise<void> {
  await chat.page.goto(`${app.origin}/chat/${chat.sessionId}?applet=file-browser&path=${app.workingDir}`);
  await chat.ready();
  await expect(dock(chat.page)).toBeVisible();
}

/** Resolves once the page has answered the new size. */
async function resize(page: Page, size: { width: number; height: number }): Promise<void> {
  await page.setViewportSize(size);
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

test("header and receipt fit beside an applet, which outlasts a narrowing window until it is left", async ({
  app,
  chat,
  page,
}) => {
  await app.start({
    config: ({ agents: [agent] }) => {
      agent.displayName = "Local server 11434";
      agent.chat.models = ["qwen3-coder:30b-a3b"];
    },
  });
  await chat.open();
  await chat.send("The cart total ignores the quantity");
  await expect(page.locator(".context-meter")).toBeVisible();
  await openFiles(app, chat);

  const labels = page.locator(".chat-title button, .quiet-select > span, .working-folder span");
  const cut = await labels.evaluateAll((all) =>
    all.filter((label) => label.scrollWidth > label.clientWidth).map((label) => label.textContent),
  );
  expect(await labels.count()).toBeGreaterThan(3);
  expect(cut).toEqual([]);
  expect((await page.locator(".receipt").boundingBox())!.height).toBeLessThan(40);
  await checkAccessibility(page);

  await resize(page, PHONE);
  await page.getByRole("button", { name: "Back to the chat" }).click();
  await expect(dock(page)).toBeHidden();
  // As a phone's keyboard does.
  await resize(page, { ...PHONE, height: 400 });
  await expect(dock(page)).toBeHidden();
});

test("the sidebar lists a job's latest chat, and a search finds the others", async ({ app, chat, page }) => {
  const create = {
    name: "Report",
    prompt: "Sum up.",
    agentId: "coding",
    skillIds: [],
    skillMode: "reference",
    workingDir: app.workingDir,
    schedule: { interval: { seconds: 3600 } },
  };
  await app.api("POST", "/api/fn/act_on_job", { action: { create } });
  await chat.open();
  const rows = page.getByRole("navigation", { name: "Chats" }).getByRole("link", { name: /^Report/ });
  const lastRun = async (): Promise<{ state: unknown; sessionId: string }> =>
    (await app.api<[{ runs: [{ state: unknown; sessionId: string }] }]>("POST", "/api/fn/jobs", {}))[0].runs[0];
  for (let run = 0; run < 2; run++) {
    await app.api("POST", "/api/fn/act_on_job", { action: { runNow: 1 } });
    await expect.poll(async () => (await lastRun()).state).toBe("completed");
  }
  const latest = `/chat/${(await lastRun()).sessionId}`;
  await expect(rows.first()).toHaveAttribute("href", latest);
  await expect(rows).toHaveCount(1);
  await chat.reload();
  await expect(rows).toHaveAttribute("href", latest);

  await page.getByRole("searchbox", { name: "Search chats" }).fill("Report");
  await expect(rows).toHaveCount(2);
});
