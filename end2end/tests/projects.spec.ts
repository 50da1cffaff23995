import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import { checkAccessibility, DEFAULT_REPLY, expect, test, type ChatPage } from "../support";
import { button, link } from "../support/locators";

const sidebar = (page: Page): Locator => page.getByRole("navigation", { name: "Chats" });
const groups = (page: Page): Locator => sidebar(page).locator(".session-group");

async function picture(page: Page, name: string): Promise<void> {
  await checkAccessibility(page);
  await page.screenshot({ path: test.info().outputPath(`${name}.png`) });
}

async function ask(chat: ChatPage, text: string): Promise<void> {
  await chat.send(text);
  await expect(button(chat.page, "Retry")).toBeVisible();
}

async function startChat(chat: ChatPage, control: Locator): Promise<void> {
  const before = chat.page.url();
  await control.click();
  await expect(chat.page).not.toHaveURL(before);
  await chat.ready();
}

test("a project is browsed to, kept for new chats, remembered, and groups its chats", async ({ app, chat, page }) => {
  const shop = path.join(app.homeDir, "code/shop");
  for (const folder of [shop, path.join(app.homeDir, "code/.hidden"), path.join(app.homeDir, "code/blog")]) {
    mkdirSync(folder, { recursive: true });
  }
  execFileSync("git", ["init", "--quiet", shop]);
  writeFileSync(path.join(shop, "cart.js"), "");
  await chat.open();
  await ask(chat, "First");
  await startChat(chat, button(page, "New chat"));

  await button(page, "Project: project").click();
  const folders = page.getByRole("list", { name: "Folders" }).getByRole("button");
  await page.getByLabel("Path").fill("~/co");
  await folders.filter({ hasText: /^code/ }).click();
  await expect(folders).toHaveText([/^Up to/, "blog", "shop"]);
  await folders.filter({ hasText: "shop" }).click();
  await button(page, "Use this folder").click();
  await expect(button(page, "Project: shop")).toBeVisible();
  await expect(sidebar(page).getByRole("link")).toHaveText(["First"]);
  await ask(chat, "Second");

  await link(page, "Git changes").click();
  await expect(page.getByRole("region", { name: "Dock" })).toContainText("cart.js");
  await startChat(chat, button(page, "New chat"));
  await expect(button(page, "Project: shop")).toBeVisible();
  await ask(chat, "Third");
  await expect(groups(page)).toHaveText([/^shopThird.*Second/, /^projectFirst/]);

  await link(sidebar(page), "Second").hover();
  await button(page, "Pin Second").click();
  await expect(groups(page)).toHaveText([/^PinnedSecond/, /^shopThird/, /^projectFirst/]);
  await chat.reload();
  await expect(groups(page)).toHaveText([/^PinnedSecond/, /^shopThird/, /^projectFirst/]);

  await startChat(chat, button(page, "Start a chat in project"));
  await button(page, "Project: project").click();
  const recent = page.getByRole("list", { name: "Recent projects" }).getByRole("button");
  await expect(recent).toHaveText([`shop ${shop}`]);
  await picture(page, "picker");
  await recent.click();
  await expect(button(page, "Project: shop")).toBeVisible();
});

test("an empty chat offers the skills that were last used, and the presets", async ({ app, chat, page }) => {
  await chat.open();
  await app.api("POST", "/api/presets", { name: "Writing", skillIds: ["notes", "lists"] });
  await ask(chat, "Use $tone here");
  await startChat(chat, button(page, "New chat"));
  await expect(page.getByRole("group", { name: "Suggested skills" }).getByRole("button").first()).toHaveText("tone");
  await picture(page, "empty");
  await button(page.getByRole("group", { name: "Start with a preset" }), "Writing").click();
  await expect(button(page, "Skills (2)")).toBeVisible();
});

test("Ctrl+K finds pages, chats, skills and commands", async ({ chat, page }) => {
  const choose = async (words: string, expected: RegExp): Promise<void> => {
    await page.keyboard.press("Control+k");
    await page.getByRole("combobox", { name: /^Find a page/ }).fill(words);
    await expect(page.getByRole("dialog").getByRole("option", { selected: true })).toHaveText(expected);
    await page.keyboard.press("Enter");
    await expect(page.getByRole("dialog")).toBeHidden();
  };
  await chat.open();
  await ask(chat, "Plan the garden");
  await choose("tone", /^tone Select this skill/);
  await expect(button(page, "Skills (1)")).toBeVisible();
  await choose("usage", /^Usage Page/);
  await expect(page).toHaveURL(/\/usage$/);
  await choose("garden", /^Plan the garden Chat · project/);
  await expect(page.getByText(DEFAULT_REPLY)).toBeVisible();
  await choose("task board", /^Task board Show this panel/i);
  await expect(page.getByRole("tab", { name: /Task board/i })).toBeVisible();
  await choose("rename", /^Rename this chat Command/);
  await expect(page.getByRole("textbox", { name: "Title" })).toBeVisible();

  await chat.composer.focus();
  await page.keyboard.press("Control+k");
  await expect(page.getByRole("dialog")).toBeVisible();
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("dialog").getByRole("option", { selected: true })).toHaveText(/^Git changes/);
  await picture(page, "palette");
  await page.keyboard.press("Escape");
  await expect(chat.composer).toBeFocused();
});

test("what is written while the server is away goes in order, whichever chat is open", async ({
  app,
  chat,
  consoleErrors,
  model,
  page,
}) => {
  consoleErrors.allow(/WebSocket|ERR_CONNECTION/);
  await chat.open();
  await ask(chat, "Elsewhere");
  await startChat(chat, button(page, "New chat"));
  const queued = chat.sessionId;
  model.held().send("Working");
  await chat.send("Start");
  await chat.send("Queued first");
  await expect(page.getByText("Queued", { exact: true })).toBeVisible();
  await app.kill();
  await expect(page.getByText("Reconnecting…")).toBeVisible();
  await chat.send("Written offline");
  await link(sidebar(page), "Elsewhere").click();
  await expect(page.getByRole("heading", { name: "This chat could not be loaded" })).toBeVisible();
  await app.restart();

  const events = async () => JSON.stringify(await app.api("GET", `/api/sessions/${queued}/events`));
  await expect.poll(events).toContain("Written offline");
  await chat.goTo(queued);
  await expect(page.locator(".pending .user-message")).toHaveText(["Queued first", "Written offline"]);
  await button(page, "Resume").click();
  await expect(page.locator(".pending")).toHaveCount(0);
  await expect(page.locator(".user-message")).toHaveText(["Start", "Queued first", "Written offline"]);
});

test.describe("on a phone", () => {
  test.use({ ownContext: { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true } });

  const smallTargets = (page: Page): Promise<string[]> =>
    page.locator("button, a:not(p a), input, select, summary").evaluateAll((all) => {
      // These take a touch anywhere within them.
      const box = (target: Element) =>
        (target.closest("label, [role=row]:has(input), .shelf-row") ?? target).getBoundingClientRect();
      const small = all.filter((it) => it.checkVisibility() && Math.min(box(it).width, box(it).height) < 43.5);
      return small.map((it) => it.outerHTML.slice(0, 160));
    });

  test("the rows of files do not overlap, and an attached image is in sight", async ({ app, chat, page }) => {
    for (const name of ["a.txt", "b.txt"]) writeFileSync(path.join(app.workingDir, name), "");
    await chat.open();
    await page.locator("input[type=file]").setInputFiles(path.join(import.meta.dirname, "../../public/icon-192.png"));
    const [image, remove] = [page.locator(".thumbnail img"), page.locator(".thumbnail .chip-remove")];
    await expect(image).toBeVisible();
    const [imageBox, removeBox] = [(await image.boundingBox())!, (await remove.boundingBox())!];
    expect(removeBox.x).toBeGreaterThanOrEqual(imageBox.x + imageBox.width);
    await picture(page, "attached");

    await button(page, "Applets").tap();
    await page.getByText("File browser").tap();
    const row = (name: string) => page.getByRole("option", { name }).boundingBox();
    const [first, second] = [(await row("a.txt"))!, (await row("b.txt"))!];
    expect([first.height, second.y - first.y]).toEqual([44, 44]);
    await picture(page, "files");
  });

  test("every target is 44 px, and the page can go to the home screen", async ({ chat, page }) => {
    const check = async (name: string): Promise<void> => {
      await picture(page, name);
      expect.soft(await smallTargets(page), name).toEqual([]);
    };
    await chat.open();
    await expect(button(page, "tone")).toBeVisible();
    await check("empty");
    await chat.composer.fill("Plan the garden");
    await button(page, "Send").tap();
    await expect(button(page, "Retry")).toBeVisible();
    await check("chat");
    await page.getByRole("button", { name: /^Skills/ }).tap();
    await expect(page.getByRole("treegrid")).toBeVisible();
    await check("skills");
    await button(page, "Close").tap();
    await page.locator(".sidebar-toggle").tap();
    await check("sidebar");
    for (const [name, sign] of [
      ["Library", "tone"],
      ["Usage", "test-model"],
      ["Settings", "coding"],
    ] as const) {
      await link(page, name).tap();
      await expect(page.getByRole("main").getByText(sign).first()).toBeVisible();
      await check(name);
      await page.locator(".sidebar-toggle").tap();
    }

    const devtools = await page.context().newCDPSession(page);
    const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
    expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
    const { url, data } = await devtools.send("Page.getAppManifest");
    const manifest = JSON.parse(data ?? "") as { display: string; icons: { src: string }[] };
    expect(manifest).toMatchObject({ display: "standalone", icons: [{ sizes: "192x192" }, { sizes: "512x512" }] });
    for (const { src } of manifest.icons) {
      expect((await fetch(new URL(src, url))).headers.get("content-type")).toBe("image/png");
    }
  });
});
