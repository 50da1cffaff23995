import { execFileSync } from "node:child_process";
import { DEFAULT_REPLY, expect, test, type App } from "../support";

/** A limit of 0 fails every write of the running server, and takes no privilege to set. */
function limitFileSize(app: App, bytes: "0" | "unlimited"): void {
  execFileSync("prlimit", ["--pid", String(app.pid), `--fsize=${bytes}:`]);
}

test("a full disk keeps the draft and the answer under way, until there is room", async ({
  app,
  chat,
  model,
  page,
}) => {
  test.info().skip(process.platform !== "linux", "Only Linux can change the limits of a running process.");
  const answers = page.locator(".answer .markdown");
  await chat.open();
  const reply = model.held().send("One,");
  await chat.send("Count");
  await expect(answers).toHaveText(["One,"]);

  limitFileSize(app, "0");
  await chat.send("Words worth keeping");
  await expect(page.getByRole("alert")).toContainText(/The message was not sent\..*disk is full/);
  await expect(chat.composer).toHaveValue("Words worth keeping");

  reply.send(" two.").finish();
  await expect(page.getByRole("alert")).toContainText(/^\s*The chat database failed/);
  await chat.reload();
  await expect(page.getByText("Waiting to save this answer.")).toBeVisible();
  await expect(answers).toHaveText(["One, two."]);
  await expect(chat.composer).toHaveValue("Words worth keeping");

  limitFileSize(app, "unlimited");
  await expect(page.getByRole("button", { name: "Retry" })).toBeVisible();
  await chat.composer.press("Enter");
  await expect(answers).toHaveText(["One, two.", DEFAULT_REPLY]);
  await expect(page.locator(".user-message")).toHaveText(["Count", "Words worth keeping"]);
  await expect(chat.composer).toHaveValue("");
  await expect(page.getByRole("alert")).toBeHidden();
});
