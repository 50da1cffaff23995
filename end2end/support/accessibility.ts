import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, type Page } from "@playwright/test";
import type { RunOnly } from "axe-core";

declare const axe: typeof import("axe-core");

const AXE_SOURCE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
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

/** Runs in the page. */
async function faultsBy(runOnly: RunOnly): Promise<string[]> {
  // Text that is fading in has too little contrast.
  for (const animation of document.getAnimations()) {
    if (Number.isFinite(animation.effect?.getComputedTiming().endTime)) animation.finish();
  }
  // It cannot enter an applet's frame. Describing all that passes would take most of its time.
  const { violations } = await axe.run(document, { runOnly, iframes: false, resultTypes: ["violations"] });
  return violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id} at ${node.target.join(" ")}: ${node.failureSummary}`),
  );
}

/** As a script, which V8 compiles once for a process. `page.evaluate` would have it compiled for each page. */
async function loadAxe(page: Page): Promise<void> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Runtime.evaluate", { expression: `${AXE_SOURCE}; undefined` });
  await devtools.detach();
}

async function expectNoFaults(page: Page, runOnly: RunOnly): Promise<void> {
  await page.waitForLoadState();
  if (!(await page.evaluate(() => "axe" in window))) await loadAxe(page);
  expect(await page.evaluate(faultsBy, runOnly), `accessibility faults at ${page.url()}`).toEqual([]);
}

/** Fails unless axe finds the page, as it is now, to meet WCAG 2.1 AA and axe's best practices. */
export async function checkAccessibility(page: Page): Promise<void> {
  await expectNoFaults(page, { type: "tag", values: RULE_TAGS });
  expect(await strayBackticks(page), "backticks in the page's own words").toEqual([]);
}

/** The same for the rules that another colour scheme can break. */
export function checkColours(page: Page): Promise<void> {
  return expectNoFaults(page, { type: "rule", values: ["color-contrast", "link-in-text-block"] });
}
