import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

const RULE_TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "best-practice"];

/** Fails unless axe finds the page, as it is now, to meet WCAG 2.1 AA and axe's best practices. */
export async function checkAccessibility(page: Page): Promise<void> {
  await page.waitForLoadState();
  // Text that is fading in has too little contrast.
  await page.evaluate(() => {
    for (const animation of document.getAnimations()) {
      if (Number.isFinite(animation.effect?.getComputedTiming().endTime)) animation.finish();
    }
  });
  // Legacy mode scans in place, with no extra tab. It cannot enter an applet's frame, and trying logs a warning.
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ iframes: false })
    .withTags(RULE_TAGS)
    .analyze();
  const faults = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id} at ${node.target.join(" ")}: ${node.failureSummary}`),
  );
  expect(faults, `accessibility faults at ${page.url()}`).toEqual([]);
}
