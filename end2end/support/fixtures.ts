import { test as base, expect, type BrowserContextOptions } from "@playwright/test";
import { checkAccessibility } from "./accessibility";
import { App } from "./app";
import { ChatPage } from "./chat";
import { ConsoleErrors } from "./console-errors";
import { Contexts, type Lease } from "./contexts";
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
  /** Options for the browser context, such as a phone's screen. With any, even `{}`, no other test has used it. */
  ownContext: BrowserContextOptions | undefined;
  /** Gives a browser context, whose pages are checked when the test ends. */
  openContext: (options?: BrowserContextOptions) => Promise<Lease>;
}

export const test = base.extend<Fixtures, { contexts: Contexts }>({
  contexts: [({ browser }, use) => use(new Contexts(browser)), { scope: "worker" }],

  ownContext: [undefined, { option: true }],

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

  // Asking for `app` keeps the server running until the checks are done.
  openContext: async ({ app, consoleErrors, contexts }, use, testInfo) => {
    void app;
    const leases: Lease[] = [];
    await use(async (options) => {
      const lease = await contexts.take(options);
      leases.push(lease);
      consoleErrors.watch(lease.context);
      return lease;
    });
    let isAccessible = false;
    try {
      // A failed test's page is in no state worth scanning, but its console may say why it failed.
      if (testInfo.status === "passed") {
        const pages = leases.flatMap((lease) => lease.pages).filter((page) => page.url().startsWith("http"));
        for (const page of pages) await checkAccessibility(page);
        isAccessible = true;
      }
    } finally {
      expect.soft(consoleErrors.unexpected, "console errors, warnings and uncaught exceptions").toEqual([]);
      const hasFailed = !isAccessible || testInfo.errors.length > 0;
      for (const lease of leases.reverse()) await contexts.giveBack(lease, hasFailed);
    }
  },

  context: async ({ openContext, ownContext }, use) => {
    await use((await openContext(ownContext)).context);
  },

  chat: async ({ page, app }, use) => {
    await use(new ChatPage(page, app));
  },

  openTab: async ({ app, chat, openContext }, use) => {
    await use(async (sessionId = chat.sessionId, options) => {
      const { context } = await openContext(options);
      const tab = new ChatPage(await context.newPage(), app);
      await tab.open(sessionId);
      return tab;
    });
  },
});
