import { isBuiltin } from "node:module";
import { defineConfig, type Options } from "tsup";

// Importing one of Node's modules runs all its lazy getters, which load much that palm never uses. Taking names from require() does not.
const requireBuiltins: NonNullable<Options["esbuildPlugins"]>[number] = {
  name: "require-builtins",
  setup(build) {
    build.onResolve({ filter: /^[\w:/]+$/ }, ({ path, kind }) =>
      isBuiltin(path) && kind === "import-statement"
        ? { path: path.replace(/^node:/, ""), namespace: "builtin" }
        : undefined,
    );
    build.onLoad({ filter: /./, namespace: "builtin" }, async ({ path }) => {
      const names = Object.keys(await import(`node:${path}`)).filter(
        (name) => /^\w+$/.test(name) && name !== "default",
      );
      const exports = names.map(
        (name) => `export const ${name} = /* @__PURE__ */ (() => builtin.${name})();`,
      );
      return {
        contents: [`const builtin = require("node:${path}");`, "export default builtin;", ...exports].join(
          "\n",
        ),
      };
    });
  },
};

export default defineConfig({
  entry: { palm: "src/main.ts" },
  format: "esm",
  target: "node20",
  clean: true,
  // Less to parse at every start. Names stay, for the stack in a bug report.
  minifyWhitespace: true,
  minifySyntax: true,
  removeNodeProtocol: false,
  // Bundled CommonJS dependencies call require() for Node's own modules.
  banner: {
    js: 'import { createRequire as createNodeRequire } from "node:module"; const require = createNodeRequire(import.meta.url);',
  },
  esbuildPlugins: [requireBuiltins],
  esbuildOptions(options) {
    options.conditions = ["@palm/source", "module"];
    options.lineLimit = 500;
  },
});
