import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import { button, expect, link, picture, test } from "../support";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==",
  "base64",
);
const allow = (page: Page): Promise<void> =>
  button(page.getByRole("group", { name: "Approval" }), "Allow once").click();
const preview = (page: Page): Locator => page.locator(".file-preview");

test("any file goes in, and what the turn made opens and downloads", async ({ chat, model, page }) => {
  await chat.open();
  const buffer = Buffer.concat([Buffer.from("PK\x03\x04\0"), Buffer.alloc(4 << 20, 7)]);
  await page.locator("input[type=file]").setInputFiles({ name: "draft.docx", mimeType: "application/zip", buffer });
  await expect(link(page, "draft.docx")).toBeVisible();
  const reply = model.held();
  await chat.send("Finish it");
  const uploaded = /\/\S+\/draft\.docx/.exec((await model.request()).userTexts[0] ?? "")?.[0];
  const command = `cp ${uploaded} final.docx; printf 'Name;Sum\\n"Malm\\366; Nord";4\\n' > sums.csv; echo '# Notes' > notes.md`;
  reply.callTool({ name: "shell", arguments: { command } }).finish();
  await allow(page);

  const downloading = page.waitForEvent("download");
  await link(page, "Download final.docx").click();
  expect(readFileSync(await (await downloading).path()).equals(buffer)).toBe(true);
  await link(page, "Open final.docx").click();
  await expect(preview(page)).toContainText("Word document, 4");
  await link(page, "Open notes.md").click();
  await expect(preview(page).getByRole("heading", { name: "Notes" })).toBeVisible();
  await link(page, "Open sums.csv").click();
  await expect(preview(page).getByRole("cell")).toHaveText(["Malmö; Nord", "4"]);
  await picture(page, "table");
});

test("a page runs with no access to ours, and reaches the network only once allowed", async ({
  chat,
  consoleErrors,
  model,
  page,
}) => {
  consoleErrors.allow(/Content Security Policy/);
  const server = createServer((_, response) => response.setHeader("access-control-allow-origin", "*").end("online"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const content = `<html lang="en"><title>Probe</title><main><h1>Probe</h1><p id="own"></p><p id="net"></p></main><script>
    try { own.textContent = parent.localStorage.length } catch { own.textContent = "apart" }
    fetch("http://127.0.0.1:${(server.address() as AddressInfo).port}")
      .then((answer) => answer.text(), () => "offline").then((text) => (net.textContent = text));
  </script>`;
  await chat.open();
  model.toolCall("write", { path: "index.html", content });
  await chat.send("Make a page");
  await allow(page);
  await link(page, "Open index.html").click();
  const lines = preview(page).frameLocator("iframe").locator("p");
  await expect(lines).toHaveText(["apart", "offline"]);
  await button(page, "Allow the network").click();
  await expect(lines).toHaveText(["apart", "online"]);
  server.close();
});

test("an answer shows local images and math, and the model sees a picture", async ({ app, chat, model, page }) => {
  writeFileSync(path.join(app.workingDir, "dot.png"), PNG);
  await chat.open();
  model.toolCall("read", { path: "dot.png" });
  model.text("![A dot](dot.png)\n\nFrom $5 to $10, with $e^{i\\pi}$:\n\n$$\\frac{a}{b}$$\n\n**注意：**请备份");
  await chat.send("Look");
  await expect(page.getByRole("img", { name: "A dot" })).toHaveJSProperty("naturalWidth", 1);
  await expect(page.locator("math")).toHaveCount(2);
  await expect(page.getByText("From $5 to $10")).toBeVisible();
  expect(JSON.stringify((await model.request(1)).body)).toContain(PNG.toString("base64"));
  await picture(page, "math");
});
