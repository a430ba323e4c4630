import { defineConfig } from "tsup";

export default defineConfig({
  entry: { palm: "src/main.ts" },
  format: "esm",
  target: "node20",
  clean: true,
  // Bundled CommonJS dependencies call require() for Node's own modules.
  banner: {
    js: 'import { createRequire as createNodeRequire } from "node:module"; const require = createNodeRequire(import.meta.url);',
  },
  esbuildOptions(options) {
    options.conditions = ["@palm/source", "module"];
  },
});
