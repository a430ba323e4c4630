import { readFileSync } from "node:fs";
import type { Plugin } from "esbuild";

/** Makes `import text from "./file?raw"` give the file's text in a build, as it does under Vitest. */
export const rawText: Plugin = {
  name: "raw-text",
  setup({ onLoad }) {
    onLoad({ filter: /\.(c?js|sh)$/ }, ({ path, suffix }) =>
      suffix === "?raw" ? { contents: readFileSync(path), loader: "text" } : undefined,
    );
  },
};
