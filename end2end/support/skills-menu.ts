import { expect, type Locator, type Page } from "@playwright/test";

/** The Skills button of a chat page, and its dropdown. */
export class SkillsMenu {
  readonly button: Locator;
  readonly dialog: Locator;
  readonly search: Locator;
  readonly list: Locator;
  readonly inline: Locator;
  /** The names in the rows that exist in the page, in order. */
  readonly names: Locator;

  constructor(private readonly page: Page) {
    this.button = page.getByRole("button", { name: /^Skills( \([\d,]+\)|: Auto)?$/ });
    this.dialog = page.getByRole("dialog", { name: "Skills" });
    this.search = this.dialog.getByRole("searchbox", { name: "Search skills" });
    this.list = this.dialog.getByRole("treegrid");
    this.inline = this.dialog.getByRole("checkbox", { name: "Inline", exact: true });
    this.names = this.list.locator(".skills-name");
  }

  async open(): Promise<void> {
    await this.button.click();
    await expect(this.search).toBeFocused();
  }

  async close(): Promise<void> {
    await this.page.keyboard.press("Escape");
    await expect(this.dialog).toBeHidden();
  }

  checkbox(name: string): Locator {
    return this.list.getByRole("checkbox", { name, exact: true });
  }

  pin(name: string): Locator {
    return this.list.getByRole("button", { name: `Pin ${name}`, exact: true });
  }

  /** The row whose checkbox has this name. */
  row(name: string): Locator {
    return this.list.getByRole("row").filter({ has: this.page.getByRole("checkbox", { name, exact: true }) });
  }

  /** Opens the dropdown, ticks these skills and closes it. */
  async select(...names: string[]): Promise<void> {
    await this.open();
    for (const name of names) await this.checkbox(name).check();
    await this.close();
  }

  /** Waits until this is the row that a screen reader is told of, and it is in sight. */
  async expectActive(name: string): Promise<void> {
    const isActive = (row: Element): boolean =>
      document.activeElement?.getAttribute("aria-activedescendant") === row.id;
    await expect.poll(() => this.row(name).evaluate(isActive), `${name} is the active row`).toBe(true);
    await expect(this.row(name)).toBeInViewport({ ratio: 1 });
  }
}
