import type { Locator, Page } from "@playwright/test";

export const button = (within: Page | Locator, name: string): Locator =>
  within.getByRole("button", { name, exact: true });
export const link = (within: Page | Locator, name: string): Locator => within.getByRole("link", { name, exact: true });
export const field = (within: Page | Locator, name: string): Locator => within.getByLabel(name, { exact: true });
