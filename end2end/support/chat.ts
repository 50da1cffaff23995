import { expect, type Locator, type Page } from "@playwright/test";
import type { App } from "./app";

const CHAT_PATH = /^\/chat\/([^/]+)$/;

/** The chat page in one browser tab. */
export class ChatPage {
  readonly composer: Locator;

  constructor(
    readonly page: Page,
    private readonly app: App,
  ) {
    this.composer = page.getByRole("textbox", { name: "Message", exact: true });
  }

  /** The session in the address bar. */
  get sessionId(): string {
    const id = CHAT_PATH.exec(new URL(this.page.url()).pathname)?.[1];
    if (!id) throw new Error(`The tab shows no chat: it is at ${this.page.url()}`);
    return id;
  }

  /** Signs in with the server's link, at `sessionId` if given. Starts the server if need be. */
  async open(sessionId?: string): Promise<void> {
    await this.app.ensureStarted();
    await this.page.goto(this.app.linkTo(sessionId === undefined ? "/" : `/chat/${sessionId}`));
    await this.ready();
  }

  /** Loads a session in a tab that has signed in. */
  async goTo(sessionId: string): Promise<void> {
    await this.page.goto(`${this.app.origin}/chat/${sessionId}`);
    await this.ready();
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.ready();
  }

  /** Waits until the page is hydrated and has joined the session in its address. */
  async ready(): Promise<void> {
    await expect(this.page).toHaveURL((url) => CHAT_PATH.test(url.pathname));
    const html = this.page.locator("html");
    await expect(html).toHaveAttribute("data-hydrated", "true");
    await expect(html).toHaveAttribute("data-joined", this.sessionId);
  }

  async send(text: string): Promise<void> {
    await this.composer.fill(text);
    await this.composer.press("Enter");
  }
}
