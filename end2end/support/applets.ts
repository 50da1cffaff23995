import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import type { ChatPage } from "./chat";

/** A real git repository on the branch `main`, which none of the machine's git settings reach. */
export class Repository {
  constructor(readonly dir: string) {
    mkdirSync(dir, { recursive: true });
    this.git("init", "--initial-branch=main");
    this.git("config", "user.name", "Test");
    this.git("config", "user.email", "test@example.com");
  }

  git(...args: string[]): string {
    const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
    return execFileSync("git", args, { cwd: this.dir, env, encoding: "utf8", stdio: "pipe" });
  }

  /** Gives the file's full path. */
  write(name: string, content: string | Buffer): string {
    const file = path.join(this.dir, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  commitAll(message: string): void {
    this.git("add", "--all");
    this.git("commit", "--message", message);
  }
}

export function appletHref(slug: string, params: Record<string, string> = {}): string {
  const pairs = Object.entries({ applet: slug, ...params });
  return `/?${pairs.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&")}`;
}

/** The dock's page that is in front. */
export const dockPage = (page: Page): Locator => page.getByRole("tabpanel");

/** Loads the open chat again with this applet in its address, and gives the applet's page. */
export async function openApplet(chat: ChatPage, slug: string, params: Record<string, string> = {}): Promise<Locator> {
  const address = new URL(appletHref(slug, params), chat.page.url());
  address.pathname = `/chat/${chat.sessionId}`;
  await chat.page.goto(address.href);
  await chat.ready();
  return dockPage(chat.page);
}
