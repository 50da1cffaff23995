import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import {
  appletHref,
  button,
  checkAccessibility,
  dockPage,
  expect,
  link,
  openApplet,
  Repository,
  test,
} from "../support";

const CHART = '<svg xmlns="http://www.w3.org/2000/svg" width="240" height="120"><circle cx="60" cy="60" r="50"/></svg>';

const frontTab = (page: Page): Locator => page.getByRole("tab", { selected: true });
const editor = (page: Page): Locator => dockPage(page).locator("textarea");
const menu = (page: Page): Locator => page.getByRole("dialog", { name: "Applets" });
const guard = (page: Page): Locator => page.getByRole("dialog", { name: "Discard unsaved changes?" });

async function picture(page: Page, name: string): Promise<void> {
  await page.screenshot({ path: test.info().outputPath(`${name}.png`), animations: "disabled" });
}

/** Takes one step through the history, where `goBack` would wait for a navigation that may be held. */
async function step(page: Page, by: number): Promise<void> {
  await page.evaluate((delta) => history.go(delta), by);
}

test("the model's links lead to status, a diff, an image, long output and a shared file", async ({
  app,
  chat,
  model,
  page,
}) => {
  test.slow();
  const repo = new Repository(app.workingDir);
  repo.write("app.ts", "export const port = 80;\n");
  repo.commitAll("Start");
  repo.write("app.ts", "export const port = 8080;\n");
  await app.start({ config: (config) => void (config.agents[0].chat.contextTokens = 200_000) });
  await chat.open();
  let loads = 0;
  page.on("load", () => loads++);

  await test.step("git status, while the answer still streams", async () => {
    const reply = model.toolCall("list_applets", {}).held();
    await chat.send("show git status");
    const request = await model.request(1);
    expect(request.systemPrompt).toContain("## Applets");
    expect(request.toolResults[0]).toContain("applet=git-status");
    reply.send(`[View git status](/?applet=git-status&path=${repo.dir})\n\nOne file`);
    await chat.composer.fill("Half a thought");
    await link(page, "View git status").click();
    await expect(dockPage(page)).toContainText("app.ts");
    await expect(dockPage(page)).toContainText("main");
    await expect(page).toHaveURL(`${app.origin}/chat/${chat.sessionId}?applet=git-status&path=${repo.dir}`);
    reply.send(" has changed.").finish();
    await expect(page.getByText("One file has changed.")).toBeVisible();
    await expect(chat.composer).toHaveValue("Half a thought");
    expect(repo.git("status", "--porcelain")).toBe(" M app.ts\n");
    await picture(page, "status");
  });

  await test.step("a diff", async () => {
    model.text(`[View diff](/?applet=git-diff&amp;path=${repo.dir}&amp;file=app.ts)`);
    await chat.send("what changed in app.ts");
    await link(page.locator(".chat-column"), "View diff").click();
    await expect(dockPage(page)).toContainText("export const port = 8080;");
    await expect(dockPage(page)).toContainText("export const port = 80;");
    await picture(page, "diff");
  });

  await test.step("an image", async () => {
    model.toolCall("write", { path: "chart.svg", content: CHART });
    model.text(`[View image](/?applet=image-viewer&file=${repo.dir}/chart.svg)`);
    await chat.send("draw a chart");
    await button(page, "Allow once").click();
    await link(page, "View image").click();
    await expect(dockPage(page).locator("img")).toHaveJSProperty("naturalWidth", 240);
    await picture(page, "image");
  });

  await test.step("long output, saved in the scratch folder", async () => {
    const next = model.requests.length + 1;
    const reply = model.toolCall("shell", { command: "seq 20000" }).held();
    await chat.send("count far");
    await button(page, "Allow once").click();
    const saved = /The whole output is in `(.+?)`/.exec((await model.request(next)).toolResults.at(-1)!)![1]!;
    reply.send(`[View output](/?applet=text-editor&file=${saved})`).finish();
    await link(page, "View output").click();
    await expect(editor(page)).toHaveValue(/^1\n2\n[^]*\n20000\n$/);
    await picture(page, "output");
  });

  await test.step("a file that both edit, whose link is not encoded", async () => {
    const file = path.join(repo.dir, "R&D #1 c++ größe.md");
    model.toolCall("write", { path: file, content: "# Ideas\n" });
    model.text(`[Edit together](/?applet=text-editor&file=${file})`);
    await chat.send("let us brainstorm");
    await button(page, "Allow once").click();
    await link(page, "Edit together").click();
    await expect(editor(page)).toHaveValue("# Ideas\n");
    await editor(page).fill("# Ideas\n- Mine\n");
    await editor(page).press("Control+s");
    await expect.poll(() => readFileSync(file, "utf8")).toBe("# Ideas\n- Mine\n");
    model.toolCall("edit", { path: file, oldText: "- Mine", newText: "- Mine\n- Yours" }).text("Added.");
    await chat.send("add one");
    await button(page, "Allow once").click();
    await expect(editor(page)).toHaveValue("# Ideas\n- Mine\n- Yours\n");
    await picture(page, "brainstorm");
  });

  expect(loads).toBe(0);
});

test("the menu, the history, Recent and a pasted link reach applets, and unsaved work is guarded", async ({
  app,
  chat,
  model,
  page,
}) => {
  test.slow();
  const repo = new Repository(app.workingDir);
  const notes = repo.write("notes.txt", "Saved\n");
  await chat.open();
  const first = chat.sessionId;
  const filler = "A line.\n\n".repeat(40);
  model.text(`${filler}[Notes](/?applet=text-editor&path=${notes}) [Jobs](/?applet=jobs)\n\n${filler}The end.`);
  await chat.send("Hello");
  await expect(button(page, "Retry")).toBeVisible();

  await test.step("Back and Forward step through applets, and the transcript stays where it was", async () => {
    await link(page, "Notes").evaluate((element) => element.scrollIntoView({ block: "center" }));
    await link(page, "Notes").click();
    await expect(editor(page)).toHaveValue("Saved\n");
    await expect(link(page, "Notes")).toBeInViewport();
    await button(page, "Applets").click();
    await expect(menu(page).getByRole("link")).toHaveCount(7);
    await checkAccessibility(page);
    await picture(page, "menu");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("End");
    await expect(menu(page).getByRole("link").last()).toBeFocused();
    await page.keyboard.press("Home");
    await expect(menu(page).getByRole("link").first()).toBeFocused();
    await page.keyboard.press("ArrowUp");
    await page.keyboard.type("git-status");
    await page.keyboard.press("Enter");
    await expect(menu(page)).toBeHidden();
    await expect(dockPage(page)).toContainText("notes.txt");
    await step(page, -1);
    await expect(frontTab(page)).toHaveText("notes.txt");
    await step(page, -1);
    await expect(dockPage(page)).toBeHidden();
    await step(page, 1);
    await expect(editor(page)).toHaveValue("Saved\n");
    await chat.reload();
    await expect(editor(page)).toHaveValue("Saved\n");
  });

  await test.step("unsaved work outlives a panel, and every way out asks", async () => {
    await editor(page).fill("Unsaved\n");
    await button(page, "Panels").click();
    await page.getByRole("switch", { name: "Show Recent" }).click();
    await page.keyboard.press("Escape");
    await expect(dockPage(page).getByRole("link").first()).toHaveText("notes.txt");
    await page.getByRole("tab", { name: "notes.txt" }).click();
    await button(page, "Maximise the dock").click();
    await picture(page, "maximised");
    await button(page, "Show the chat again").click();
    const address = page.url();
    const waysOut = [
      () => button(page, "Close notes.txt").click(),
      () => link(page, "Jobs").click(),
      () => link(page, "Settings").click(),
      () => button(page, "New chat").click(),
      () => step(page, -1),
    ];
    for (const leave of waysOut) {
      await leave();
      await button(guard(page), "Cancel").click();
      await expect(editor(page)).toHaveValue("Unsaved\n");
      await expect(page).toHaveURL(address);
    }
    const asked = page.waitForEvent("dialog");
    await page.evaluate(() => void setTimeout(() => location.reload()));
    await (await asked).dismiss();
    await step(page, -1);
    await button(guard(page), "Discard").click();
    await expect(page).toHaveURL(`${app.origin}/chat/${first}`);
    expect(readFileSync(notes, "utf8")).toBe("Saved\n");
  });

  await test.step("Recent opens a file by its position", async () => {
    await chat.send("open the last item");
    await expect(editor(page)).toHaveValue("Saved\n");
    expect(chat.sessionId).toBe(first);
  });

  await test.step("another chat has no applet, and Back finds it again", async () => {
    await link(page, "Settings").click();
    await expect(page).toHaveURL(/settings$/);
    await step(page, -1);
    await expect(editor(page)).toHaveValue("Saved\n");
    await editor(page).fill("Unsaved\n");
    await button(page, "New chat").click();
    await button(guard(page), "Discard").click();
    await expect(page).not.toHaveURL(new RegExp(first));
    await chat.ready();
    await expect(editor(page)).toHaveCount(0);
    await step(page, -1);
    await expect(editor(page)).toHaveValue("Saved\n");
  });

  await test.step("a pasted link opens the sheet on a phone", async () => {
    await page.setViewportSize({ width: 390, height: 780 });
    await page.goto(`${app.origin}/?applet=text-editor&file=${repo.write("a #2.txt", "Pasted\n")}`);
    await expect(editor(page)).toHaveValue("Pasted\n");
    await picture(page, "phone");
    await button(page, "Back to the chat").click();
    for (const width of [390, 1024, 1100, 1280]) {
      await page.setViewportSize({ width, height: 780 });
      await picture(page, `header-${width}`);
      expect(await page.locator(".chat-header").evaluate((header) => header.scrollWidth - header.clientWidth)).toBe(0);
    }
  });
});

test("a wrong, incomplete or far-reaching link gets help or a question", async ({ app, chat, page }) => {
  const repo = new Repository(app.workingDir);
  repo.write("inside.txt", "Inside\n");
  const elsewhere = new Repository(path.join(app.dir, "elsewhere"));
  const outside = elsewhere.write("outside.txt", "Outside\n");
  await app.start();
  await page.goto(`${app.link}&applet=editor`);
  await chat.ready();

  const applet = dockPage(page);
  await expect(applet.getByRole("heading")).toHaveText("This chat has no applet called “editor”");
  await checkAccessibility(page);
  await picture(page, "unknown");
  await applet.getByRole("link").first().click();
  await expect(applet.getByRole("heading")).toHaveText("Text editor: choose the file");
  await checkAccessibility(page);
  await picture(page, "missing");
  await applet.getByRole("textbox").fill("inside.txt");
  await button(applet, "Open").click();
  await expect(editor(page)).toHaveValue("Inside\n");

  const absent = path.join(repo.dir, "new/absent.txt");
  await page.goto(app.origin + appletHref("text-editor", { file: absent }));
  await expect(applet).toContainText("absent.txt");
  expect(existsSync(path.dirname(absent))).toBe(false);

  await openApplet(chat, "text-editor", { file: outside });
  await expect(applet.getByRole("heading")).toHaveText(`Allow applets in this chat to open ${elsewhere.dir}?`);
  await picture(page, "outside");
  await button(applet, "Allow").click();
  await expect(editor(page)).toHaveValue("Outside\n");
  await chat.reload();
  await expect(editor(page)).toHaveValue("Outside\n");

  await openApplet(chat, "file-browser", { path: app.dataDir });
  await expect(applet.getByRole("heading")).toHaveText("This cannot be opened");
  await picture(page, "refused");
  await button(applet, "Close").click();
  await expect(applet).toBeHidden();
});
