import { chromium, type Page } from "@playwright/test";
import { launchOptions } from "../../support/chromium";

/** Large trees and chats take a while to load. */
const PATIENCE_MS = 120_000;

/** Lends a tab of a browser with an empty cache. */
export async function withPage<Result>(use: (page: Page) => Promise<Result>): Promise<Result> {
  const browser = await chromium.launch(launchOptions);
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(PATIENCE_MS);
    return await use(page);
  } finally {
    await browser.close();
  }
}

/** Loads an address that leads to a chat, and waits until the page has joined it. */
export async function openChat(page: Page, address: string): Promise<void> {
  await page.goto(address);
  await page.waitForSelector("html[data-hydrated][data-joined]");
}
