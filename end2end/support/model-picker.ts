import type { Locator, Page } from "@playwright/test";

/** The button that names the chosen model. */
export const modelPicker = (within: Page | Locator, label = "Model"): Locator =>
  within.getByRole("combobox", { name: label, exact: true });

export async function chooseModel(within: Page | Locator, name: string, label = "Model"): Promise<void> {
  await modelPicker(within, label).click();
  await within.getByRole("listbox", { name: "Models" }).getByText(name, { exact: true }).click();
}
