import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Page } from "@playwright/test";
import { checkAccessibility, expect, test, type App, type ChatPage } from "../support";

const ODD = "-é #1 & co";
const SCRIPTED_SVG = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1600 800">
  <circle cx="800" cy="400" r="360" fill="teal"/><script>console.error("The SVG's script ran.")</script></svg>`;

function write(app: App, file: string, content: string | Buffer = ""): void {
  mkdirSync(path.dirname(path.join(app.workingDir, file)), { recursive: true });
  writeFileSync(path.join(app.workingDir, file), content);
}

async function open(app: App, chat: ChatPage, page: Page, params: Record<string, string>): Promise<void> {
  await app.start();
  await page.goto(`${app.link}&${new URLSearchParams(params).toString()}`);
  await chat.ready();
}

test("the file browser sorts, filters, follows changes and opens things", async ({ app, chat, page }) => {
  for (let number = 1; number <= 600; number++) write(app, `many/file${number}.txt`);
  for (const file of [".env", "a10.md", "a9.md", `${ODD}/.keep`]) write(app, file, "x".repeat(1536));
  write(app, "logo.svg", SCRIPTED_SVG);
  symlinkSync("gone", path.join(app.workingDir, "dangling"));
  await open(app, chat, page, { applet: "file-browser", path: path.join(app.workingDir, "many/file500.txt") });
  const list = page.getByRole("listbox", { name: "Files" });
  const selected = list.getByRole("option", { selected: true });
  const names = list.locator(".files-name");
  const filter = page.getByRole("combobox", { name: "Filter by name" });

  await expect(selected).toContainText("file500.txt");
  await expect(selected).toBeInViewport();
  await expect(page.locator(".files-status")).toHaveText("600 items");
  await list.press("End");
  await expect(selected).toContainText("file600.txt");
  await expect(selected).toBeInViewport();
  await page.keyboard.press("Backspace");
  await expect(names).toHaveText([ODD, "many", "a9.md", "a10.md", "dangling", "logo.svg"]);
  await expect(list.getByRole("option", { name: "a9.md" })).toContainText("1.5 KB");
  await expect(list.getByRole("option", { disabled: true })).toContainText("broken link to gone");
  await checkAccessibility(page);

  await expect(list).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Only hidden files" })).toBeVisible();
  await page.getByRole("checkbox", { name: "Hidden files" }).check();
  await expect(names).toHaveText([".keep"]);
  rmSync(path.join(app.workingDir, ODD, ".keep"));
  await page.evaluate(() => window.dispatchEvent(new Event("focus")));
  await expect(page.getByRole("heading", { name: "This folder is empty" })).toBeVisible();

  await page.getByRole("navigation", { name: "Folder path" }).getByRole("link", { name: "project" }).click();
  await expect(names).toContainText([".env"]);
  await filter.fill("nothing");
  await expect(page.getByRole("heading", { name: "No name matches" })).toBeVisible();
  await filter.press("Escape");
  await list.press("L");
  await page.keyboard.type("OGO\n");
  await expect(page.getByRole("img", { name: "logo.svg" })).toBeVisible();

  await page.getByRole("link", { name: "Show in its folder" }).click();
  await expect(selected).toContainText("logo.svg");
  await page.getByRole("button", { name: "New file" }).click();
  await page.getByRole("textbox", { name: "Name of the new file" }).fill("to do.md");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL((url) => url.searchParams.get("file") === path.join(app.workingDir, "to do.md"));
});

test("the image viewer zooms, pans, follows its file and runs no script", async ({
  app,
  chat,
  consoleErrors,
  context,
  page,
}) => {
  const name = `${ODD}.svg`;
  write(app, name, SCRIPTED_SVG);
  await open(app, chat, page, { applet: "image-viewer", file: path.join(app.workingDir, name) });
  const image = page.getByRole("img", { name });
  const stage = page.locator(".image-stage");
  const facts = page.locator(".files-status");
  const box = async () => (await image.boundingBox())!;
  const change = async (content: string | Buffer) => {
    write(app, name, content);
    await page.evaluate(() => window.dispatchEvent(new Event("focus")));
  };

  await expect(facts).toContainText("1600 × 800 · SVG");
  await expect(image).toBeInViewport({ ratio: 1 });
  await checkAccessibility(page);
  const fitted = await box();
  const corner = { x: Math.round(fitted.x), y: Math.round(fitted.y) };
  await page.mouse.move(corner.x, corner.y);
  await page.mouse.wheel(0, -200);
  await expect.poll(async () => (await box()).width).toBeGreaterThan(fitted.width * 1.2);
  expect(Math.hypot((await box()).x - corner.x, (await box()).y - corner.y)).toBeLessThan(3);

  await page.getByRole("button", { name: "100%" }).click();
  await expect.poll(async () => (await box()).width).toBeCloseTo(1600, 0);
  const centred = await box();
  await page.mouse.move(corner.x + 50, corner.y);
  await page.mouse.down();
  await page.mouse.move(corner.x + 150, corner.y);
  await page.mouse.up();
  await page.keyboard.press("ArrowRight");
  await expect.poll(async () => (await box()).x - centred.x).toBeCloseTo(40, 0);
  await page.keyboard.press("+");
  await expect(facts).toContainText("125%");
  const touch = await context.newCDPSession(page);
  const fingers = (span: number) => [0, span].map((dx, id) => ({ id, x: corner.x + 50 + dx, y: corner.y }));
  await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(100) });
  await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(200) });
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await expect(facts).toContainText("250%");
  await stage.press("0");

  // The script would log an error, and only the browser's refusal of it is allowed.
  consoleErrors.allow(/Blocked script execution in .* sandboxed/);
  const direct = await context.newPage();
  const refusal = direct.waitForEvent("console");
  await direct.goto(app.origin + (await image.getAttribute("src")));
  expect((await refusal).text()).toContain("Blocked script execution");
  await direct.close();

  const png = test.info().outputPath("small.png");
  await page.screenshot({ path: png, clip: { x: 0, y: 0, width: 40, height: 30 } });
  await change(readFileSync(png));
  await expect(facts).toContainText("40 × 30 · PNG");
  await expect.poll(async () => (await box()).width).toBeCloseTo(40, 0);
  await change(readFileSync(png).subarray(0, 20));
  await expect(page.getByText("This PNG file is damaged")).toBeVisible();
  await change("<html>Not found</html>");
  await expect(page.getByText("is not a PNG, JPEG")).toBeVisible();
  await expect(page.getByRole("link", { name: "Open in the editor" })).toBeVisible();
  const route = `/api/sessions/${chat.sessionId}/image?path=`;
  expect((await app.fetch("GET", route + encodeURIComponent(name))).status).toBe(400);
  expect((await app.fetch("GET", route + encodeURIComponent(png))).status).toBe(403);
  rmSync(path.join(app.workingDir, name));
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByRole("heading", { name: "No such image" })).toBeVisible();
});
