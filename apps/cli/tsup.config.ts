import { defineConfig } from "tsup";
import { rawText } from "../../raw-text";
import { licences } from "./bundling/licences";
import { onFirstUse } from "./bundling/on-first-use";

const SELDOM_NEEDED = [
  "@humanwhocodes/momoa",
  "jsonc-parser",
  "picomatch",
  "semver",
  "toml-eslint-parser",
  "yaml",
];

const SHARED = { target: "node20", removeNodeProtocol: false, splitting: false };

export default defineConfig([
  {
    ...SHARED,
    entry: { palm: "src/main.ts", "warm-up": "bundling/warm-up.ts" },
    format: "esm",
    clean: ["!bundles/**"],
  },
  {
    ...SHARED,
    // Apart, so that `--help` and `--version` load no command.
    entry: { program: "src/program.ts", commands: "src/commands/index.ts" },
    outDir: "dist/bundles",
    clean: true,
    // Each is one function, which `openBundle` calls. V8 would parse an arrow function twice.
    format: "cjs",
    banner: { js: '(function (module) {"use strict";' },
    footer: { js: "})" },
    // To read the stack in a bug report, build that version with `--sourcemap`: the lines stay the same.
    minify: true,
    // pnpm leaves palm's own licence out of the tarball when any file in it is named like one.
    esbuildPlugins: [rawText, onFirstUse(SELDOM_NEEDED), licences("dist/bundles/NOTICES.txt")],
    esbuildOptions(options) {
      options.conditions = ["@palm/source", "module"];
      options.lineLimit = 500;
    },
  },
]);
