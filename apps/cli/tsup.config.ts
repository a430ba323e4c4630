import { defineConfig } from "tsup";
import { rawText } from "../../raw-text";
import { licences } from "./bundling/licences";

export default defineConfig({
  entry: { palm: "src/main.ts" },
  target: "node20",
  format: "esm",
  removeNodeProtocol: false,
  clean: true,
  // Each `import()` starts a chunk, so that `--help` and `--version` load no command.
  splitting: true,
  // The bundled CommonJS libraries require Node's modules.
  banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
  // To read the stack in a bug report, build that version with `--sourcemap`: the lines stay the same.
  minify: true,
  // pnpm leaves palm's own licence out of the tarball when any file in it is named like one.
  esbuildPlugins: [rawText, licences("dist/NOTICES.txt")],
  esbuildOptions(options) {
    options.conditions = ["@palm/source", "module"];
    options.lineLimit = 500;
    // NOTICES.txt has each licence in full.
    options.legalComments = "none";
  },
});
