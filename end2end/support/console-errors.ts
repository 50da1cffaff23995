import type { BrowserContext } from "@playwright/test";

/** What Chromium logs for a request or socket while the server is down or the tab is offline. */
export const CONNECTION_LOST =
  /WebSocket connection to .* failed|net::ERR_(CONNECTION_\w+|EMPTY_RESPONSE|INCOMPLETE_CHUNKED_ENCODING|INTERNET_DISCONNECTED|SOCKET_NOT_CONNECTED|CONTENT_LENGTH_MISMATCH)/;

/** Collects the console errors, warnings and uncaught exceptions of a test's pages. */
export class ConsoleErrors {
  private readonly seen: string[] = [];
  private readonly allowed: RegExp[] = [];

  watch(context: BrowserContext): void {
    context.on("console", (message) => {
      if (["error", "warning"].includes(message.type()))
        this.seen.push(`${message.text()} (${message.location().url})`);
    });
    context.on("weberror", (webError) => {
      const error = webError.error();
      this.seen.push(`Uncaught ${error.stack || error.message}`);
    });
  }

  /** Lets matching errors pass, whenever in the test they happen. */
  allow(pattern: RegExp): void {
    this.allowed.push(pattern);
  }

  get unexpected(): string[] {
    return this.seen.filter((error) => !this.allowed.some((pattern) => error.search(pattern) >= 0));
  }
}
