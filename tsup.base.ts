import { readFileSync } from "node:fs";
import { defineConfig } from "tsup";
import { rawText } from "./raw-text";

const { exports } = JSON.parse(readFileSync("package.json", "utf8")) as {
  exports: Record<string, { "@palm/source": string }>;
};

/** The build that every library shares. Its entry points are those that its package.json exports. */
export default defineConfig({
  entry: Object.values(exports).map((paths) => paths["@palm/source"]),
  format: "esm",
  target: "node20",
  dts: true,
  esbuildPlugins: [rawText],
  clean: true,
  removeNodeProtocol: false,
});
