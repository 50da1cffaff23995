import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

const RULE_TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "best-practice"];

/** Messages mark names with backticks for a terminal. Code, and what people and models wrote, may keep theirs. */
function strayBackticks(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const verbatim = "script, pre, code, textarea, .markdown, .user-message, .fold-body";
    const hasBacktick = (node: Node): boolean => node.nodeType === Node.TEXT_NODE && /`.+`/.test(node.nodeValue ?? "");
    const found = [...document.querySelectorAll("body *")].filter((it) => [...it.childNodes].some(hasBacktick));
    return found.filter((it) => !it.closest(verbatim)).map((it) => it.outerHTML);
  });
}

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
  expect(await strayBackticks(page), "backticks in the page's own words").toEqual([]);
  expect(faults, `accessibility faults at ${page.url()}`).toEqual([]);
}
