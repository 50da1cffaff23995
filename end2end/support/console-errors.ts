import type { BrowserContext } from "@playwright/test";

/** What Chromium logs for a request or socket while the server is down or the tab is offline. */
export const CONNECTION_LOST =
  /WebSocket connection to .* failed|net::ERR_(CONNECTION_\w+|EMPTY_RESPONSE|INCOMPLETE_CHUNKED_ENCODING|INTERNET_DISCONNECTED|SOCKET_NOT_CONNECTED|CONTENT_LENGTH_MISMATCH)/;

/** Chromium logs every refused request. These calls ask about what may be half typed or gone, and the page shows why. */
const ORDINARY_REFUSAL =
  /status of 4(00|03|04|09|13|22) .*\/api\/fn\/(snapshot|skill_detail|skill_record|changed_skills|copy_over|list_folder|image_info|preview_schedule|job_catalog)\)/;

/** Chromium logs this by the clock, so on any busy machine. `parts.spec.ts` checks that the preload is used. */
const SLOW_PRELOAD = /was preloaded using link preload but not used within a few seconds/;

/** Collects the console errors, warnings and uncaught exceptions of a test's pages. */
export class ConsoleErrors {
  private readonly seen: string[] = [];
  private readonly allowed: RegExp[] = [ORDINARY_REFUSAL, SLOW_PRELOAD];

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
