import type { Browser, BrowserContext, BrowserContextOptions, Page } from "@playwright/test";
import { App } from "./app";

/** Compiles every module of the page in `tab`, which holds them from then on. */
async function holdModules(tab: Page): Promise<void> {
  const app = new App("http://127.0.0.1:1");
  try {
    const [folder] = /\/pkg\/\w+\//.exec(await (await app.fetch("GET", "/settings")).text()) ?? [];
    if (!folder) throw new Error("The page names no folder of assets.");
    const parts = (await (await app.fetch("GET", `${folder}parts.js`)).text()).match(/\w+\.wasm/g) ?? [];
    const addresses = ["skilldock_bg.wasm", ...new Set(parts)].map((name) => folder + name);
    await tab.route("**/holder", (route) => route.fulfill({ contentType: "text/html", body: "" }));
    await tab.goto(`${app.origin}/holder`);
    await tab.evaluate(async (addresses) => {
      const modules = await Promise.all(addresses.map((address) => WebAssembly.compileStreaming(fetch(address))));
      Object.assign(window, { modules });
    }, addresses);
  } finally {
    await app.dispose();
  }
}

/** A browser context that one test has to itself. */
export class Lease {
  private readonly origins = new Set<string>();

  constructor(
    readonly context: BrowserContext,
    /** The tab that holds the modules, if the context is used again. */
    readonly holder?: Page,
  ) {
    context.on("page", (page) =>
      page.on("framenavigated", (frame) => this.origins.add(URL.parse(frame.url())?.origin ?? "null")),
    );
  }

  get pages(): Page[] {
    return this.context.pages().filter((page) => page !== this.holder);
  }

  /** Takes away what tests leave. A context's fake clock, scripts and headers stay, so those need `ownContext`. */
  async clear(): Promise<void> {
    const { context, holder } = this;
    await context.removeAllListeners("console").removeAllListeners("weberror").unrouteAll({ behavior: "ignoreErrors" });
    await Promise.all(this.pages.map((page) => page.close()));
    const devtools = await context.newCDPSession(holder!);
    const origins = [...this.origins].filter((origin) => origin !== "null");
    this.origins.clear();
    await Promise.all([
      context.clearCookies(),
      context.clearPermissions(),
      context.setOffline(false),
      devtools.send("Network.clearBrowserCache"),
      ...origins.map((origin) => devtools.send("Storage.clearDataForOrigin", { origin, storageTypes: "all" })),
    ]);
    await devtools.detach();
  }
}

/**
 * A worker's browser contexts, which are cleared and used again.
 *
 * Compiling the unoptimised page takes a third of a test's time. A context's tabs share one process, in which V8
 * compiles a module only once for as long as any tab holds it.
 */
export class Contexts {
  private readonly idle: Lease[] = [];

  constructor(private readonly browser: Browser) {}

  /** With `options`, the context is a new one. */
  async take(options?: BrowserContextOptions): Promise<Lease> {
    const cleared = options ? undefined : this.idle.pop();
    if (cleared) return cleared;
    const context = await this.browser.newContext(options);
    if (options) return new Lease(context);
    const holder = await context.newPage();
    await holdModules(holder);
    return new Lease(context, holder);
  }

  /** After a failure the context is closed, at which Playwright pictures its pages. */
  async giveBack(lease: Lease, hasFailed: boolean): Promise<void> {
    if (hasFailed) await lease.holder?.close();
    if (hasFailed || !lease.holder) return lease.context.close();
    await lease.clear();
    this.idle.push(lease);
  }
}
