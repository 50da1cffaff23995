import { test as base, expect, type BrowserContext, type BrowserContextOptions } from "@playwright/test";
import { checkAccessibility } from "./accessibility";
import { App } from "./app";
import { ChatPage } from "./chat";
import { ConsoleErrors } from "./console-errors";
import { ScriptedModel } from "./model";

interface Fixtures {
  model: ScriptedModel;
  /** Starts on first use, unless the test calls `app.start(options)` before. */
  app: App;
  /** The chat in the test's own `page`. Call `chat.open()` to load it. */
  chat: ChatPage;
  /** Opens another client, with its own cookies and storage: on `sessionId`, else on the chat that `page` shows. */
  openTab: (sessionId?: string, options?: BrowserContextOptions) => Promise<ChatPage>;
  consoleErrors: ConsoleErrors;
  /** Every browser context of the test. Their pages are checked when it ends. */
  checkedContexts: BrowserContext[];
}

export const test = base.extend<Fixtures>({
  model: async ({}, use) => {
    const model = await ScriptedModel.start();
    await use(model);
    await model.stop();
  },

  app: async ({ model }, use, testInfo) => {
    const app = new App(model.baseUrl);
    await use(app);
    await app.dispose();
    if (testInfo.status !== testInfo.expectedStatus && app.stderr) {
      await testInfo.attach("server stderr", { body: app.stderr, contentType: "text/plain" });
    }
  },

  consoleErrors: async ({}, use) => {
    await use(new ConsoleErrors());
  },

  checkedContexts: [
    // Asking for `app` keeps the server running until the checks are done.
    async ({ app, context, consoleErrors }, use, testInfo) => {
      void app;
      const contexts = [context];
      consoleErrors.watch(context);
      await use(contexts);
      try {
        // A failed test's page is in no state worth scanning, but its console may say why it failed.
        if (testInfo.status === "passed") {
          const pages = contexts.flatMap((each) => each.pages()).filter((page) => page.url().startsWith("http"));
          for (const page of pages) await checkAccessibility(page);
        }
      } finally {
        expect.soft(consoleErrors.unexpected, "console errors, warnings and uncaught exceptions").toEqual([]);
        await Promise.all(contexts.slice(1).map((extra) => extra.close()));
      }
    },
    { auto: true },
  ],

  chat: async ({ page, app }, use) => {
    await use(new ChatPage(page, app));
  },

  openTab: async ({ browser, app, chat, checkedContexts, consoleErrors }, use) => {
    await use(async (sessionId = chat.sessionId, options) => {
      const context = await browser.newContext(options);
      checkedContexts.push(context);
      consoleErrors.watch(context);
      const tab = new ChatPage(await context.newPage(), app);
      await tab.open(sessionId);
      return tab;
    });
  },
});
