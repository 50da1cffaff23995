import { checkAccessibility, expect, test } from "../support";

const CODE = 'fn main() {\n    println!("hi");\n}';
const FENCED = "```rust\n" + CODE + "\n```";

test("a growing answer keeps its finished blocks, and a link defined late works", async ({ chat, model, page }) => {
  const reply = model.held().send(`${FENCED}\n\nParagraph 0`);
  await chat.open();
  await chat.send("Hello");
  const keyword = page.locator(".markdown .code-keyword");
  await expect(keyword).toHaveText("fn");
  await keyword.evaluate((element) => element.setAttribute("data-seen", "before"));

  const paragraphs = Array.from({ length: 80 }, (_, number) => `Paragraph ${number}`);
  for (const paragraph of paragraphs.slice(1)) reply.send(`\n\n${paragraph}`);
  await expect(page.locator(".markdown p")).toHaveText(paragraphs);
  await expect(keyword).toHaveAttribute("data-seen", "before");

  reply.send("\n\nSee [the site].\n\nMore.\n\n");
  await expect(page.locator(".markdown p")).toHaveText([...paragraphs, "See [the site].", "More."]);
  reply.send("[the site]: https://a.example/\n").finish();
  await expect(page.getByRole("button", { name: "Copy answer" })).toBeVisible();
  await expect(page.locator(".markdown").getByRole("link")).toHaveText(["the site"]);
});

test("a stored answer hydrates, with safe links and no outside image", async ({ chat, model, page }) => {
  const links =
    "[site](https://a.example/) [script](javascript:void) [![cat](https://a.example/c)](https://b.example/)";
  model.text(`## Plan\n\n- [x] ~~one~~\n- [ ] two\n\n| | n |\n|-|-:|\n| a | |\n\n${links}\n\n${FENCED}\n\n~~~\n~~~`);
  await chat.open();
  await chat.send("Hello");
  await expect(page.getByRole("button", { name: "Copy answer" })).toBeVisible();
  await chat.reload();

  const answer = page.locator(".markdown");
  await expect(answer.locator(".code-string")).toHaveText('"hi"');
  await expect(answer.getByRole("checkbox", { name: "Done", exact: true })).toBeChecked();
  await expect(answer.getByRole("link")).toHaveText(["site", "cat"]);
  await expect(answer.getByRole("link", { name: "site" })).toHaveAttribute("target", "_blank");
  await expect(answer.getByRole("link", { name: "site" })).toHaveAttribute("rel", "noopener noreferrer");
  await expect(answer.locator("img")).toHaveCount(0);
  await checkAccessibility(page);
  await page.emulateMedia({ colorScheme: "dark" });
});

test("code is copied without the clipboard API", async ({ chat, model, page }) => {
  // Loopback always counts as secure, so a plain-http origin has to be imitated.
  await page.addInitScript(() => Object.defineProperty(window, "isSecureContext", { value: false }));
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  model.text(FENCED);
  await chat.open();
  await chat.send("Hello");
  await expect(page.getByRole("button", { name: "Copy answer" })).toBeVisible();
  await page.getByRole("button", { name: "Copy code" }).click();
  await expect(page.getByText("Copied")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(CODE);
});

test("long blocks keep their elements while they grow and when the answer ends", async ({ chat, model, page }) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const items = Array.from({ length: 150 }, (_, number) => `Item ${number} of a list that is too long to parse again`);
  const code = items.map((item) => `let text = "é ${item}";`).join("\n");
  const sentences = `${items.join(". ")}. `.repeat(2).trim();
  const list = (part: string[]): string => part.map((item) => `1. ${item}\n`).join("");
  const reply = model.held().send(list(items.slice(0, 140)));
  await chat.open();
  await chat.send("Hello");
  const answer = page.locator(".markdown");
  const listed = answer.locator("ol > li");
  await expect(listed).toHaveCount(140);
  await listed.first().evaluate((element) => element.setAttribute("data-seen", "before"));

  reply.send(`${list(items.slice(140))}\n~~~rust\n${code}\n~~~\n\n${sentences}`).finish();
  await expect(page.getByRole("button", { name: "Copy answer" })).toBeVisible();
  const expectWhole = async (): Promise<void> => {
    await expect(answer.locator("> p")).toHaveText(sentences);
    await expect(answer.locator(".code-string")).toHaveText(items.map((item) => `"é ${item}"`));
    await expect(answer.locator("ol")).toHaveCount(1);
    await expect(listed).toHaveText(items);
    await expect(answer.locator("pre")).toHaveJSProperty("textContent", code);
    await page.getByRole("button", { name: "Copy code" }).click();
    await expect(page.getByText("Copied")).toBeVisible();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(code);
  };
  await expectWhole();
  await expect(listed.first()).toHaveAttribute("data-seen", "before");
  await chat.reload();
  await expectWhole();
});

test("a huge list goes on in further lists while it streams, with its numbers in order", async ({
  chat,
  model,
  page,
}) => {
  const items = Array.from(
    { length: 600 },
    (_, number) => `Item ${number} of a list that is too long to lay out again`,
  );
  const reply = model.held().send(items.map((item) => `1. ${item}\n`).join(""));
  await chat.open();
  await chat.send("Hello");
  await expect(page.locator(".markdown ol > li")).toHaveText(items);
  const firsts = await page
    .locator(".markdown ol")
    .evaluateAll((lists: HTMLOListElement[]) => lists.map((list) => [list.start, list.firstElementChild?.textContent]));
  expect(firsts.length).toBeGreaterThan(1);
  for (const [start, text] of firsts) expect(text).toBe(items[Number(start) - 1]);
  reply.finish();
});
