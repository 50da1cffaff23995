import js from "@eslint/js";
import playwright from "eslint-plugin-playwright";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

const recommended = playwright.configs["flat/recommended"];

export default defineConfig(
  globalIgnores(["test-results", "playwright-report"]),
  js.configs.recommended,
  // The type checker knows Node's globals, and finds undefined names.
  { files: ["bench/*.mjs", "examples/**/*.{js,mjs}", "crates/applets/frame/*.js"], rules: { "no-undef": "off" } },
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    plugins: { playwright: recommended.plugins.playwright },
    rules: {
      // Playwright reads a fixture's needs from its pattern, so one with none takes `{}`.
      "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }],
      "playwright/no-wait-for-timeout": "error",
    },
  },
  {
    files: ["tests/**/*.ts"],
    extends: [recommended],
    rules: {
      "playwright/no-wait-for-timeout": "error",
      "playwright/expect-expect": ["error", { assertFunctionPatterns: ["^expect[A-Z]"] }],
      "no-restricted-imports": [
        "error",
        {
          name: "@playwright/test",
          importNames: ["test", "default"],
          message: "Import it from ../support, which fails a test on console errors and accessibility faults.",
        },
      ],
    },
  },
);
