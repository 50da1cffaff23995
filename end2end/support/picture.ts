import { expect, test, type Page } from "@playwright/test";
import { checkAccessibility, checkColours } from "./accessibility";

/** Pictures the page in each look, and checks that it is accessible and fits. */
export async function picture(page: Page, state: string): Promise<void> {
  const looks = [
    ["phone", "light", 390],
    ["dark", "dark", 1280],
    ["light", "light", 1280],
  ] as const;
  for (const [look, colorScheme, width] of looks) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 780 });
    await (look === "dark" ? checkColours(page) : checkAccessibility(page));
    await page.screenshot({ path: test.info().outputPath(`${state}-${look}.png`) });
    expect(await page.locator(".chat-header").evaluate((header) => header.scrollWidth - header.clientWidth)).toBe(0);
  }
}
