import { createRequire, isBuiltin } from "node:module";
import { join } from "node:path";
import type { Plugin } from "./plugin";

const NAMESPACE = "on-first-use";

/**
 * Makes a bundle run Node's modules, and these libraries, when one of their exports is first used. Most commands
 * need few of them, and the packages call them synchronously, which rules out `import()`.
 */
export function onFirstUse(libraries: readonly string[]): Plugin {
  return {
    name: NAMESPACE,
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^[@\w]/, namespace: "file" }, ({ path, resolveDir }) =>
        isBuiltin(path) || libraries.includes(path)
          ? { path: path.replace(/^node:/, ""), namespace: NAMESPACE, pluginData: resolveDir }
          : undefined,
      );
      onLoad({ filter: /./, namespace: NAMESPACE }, ({ path, pluginData: resolveDir }) => ({
        contents: standIn(path, createRequire(join(resolveDir, "index.js"))(path)),
        resolveDir,
      }));
    },
  };
}

/** A CommonJS module with the same exports, each a getter. esbuild reads an import from one anew at every use. */
function standIn(name: string, real: object): string {
  // It is assigned to, which a getter would not pass on.
  if (real === process) return "module.exports = process;";
  return `let real;
const load = () => (real ??= ${isBuiltin(name) ? "process.getBuiltinModule" : "require"}("${name}"));
${typeof real === "function" ? "module.exports = (...args) => load()(...args);" : ""}
for (const name of ${JSON.stringify(Object.keys(real).sort())})
  Object.defineProperty(module.exports, name, { enumerable: true, get: () => load()[name] });`;
}
