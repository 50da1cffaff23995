// For `node --import`: lets Node 20 run the TypeScript here and in ../support.
// Unlike esbuild's loaders, it adds no helpers to a function, so one can still be sent to a browser.

import { readFile } from "node:fs/promises";
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

// Node loads this file a second time, on the thread that runs the hooks.
if (isMainThread) register(import.meta.url);

/** @type {import("node:module").ResolveHook} */
export function resolve(specifier, context, next) {
  const lacksExtension = context.parentURL?.endsWith(".ts") && /^\.\.?\/(.*\/)?[\w-]+$/.test(specifier);
  return next(lacksExtension ? `${specifier}.ts` : specifier, context);
}

/** @type {import("node:module").LoadHook} */
export async function load(url, context, next) {
  if (!url.endsWith(".ts")) return next(url, context);
  const { default: ts } = await import("typescript");
  const compilerOptions = { target: ts.ScriptTarget.ES2023, module: ts.ModuleKind.ESNext };
  const { outputText } = ts.transpileModule(await readFile(new URL(url), "utf8"), { compilerOptions });
  return { format: "module", source: outputText, shortCircuit: true };
}
