// Writes the pages that come from the code. Run it after `npm run build`.
import { writeFileSync } from "node:fs";
import { schema } from "../packages/engine/dist/index.js";
import {
  foreignFiles,
  isShared,
  placesIn,
  rulesFor,
  skipReason,
  TARGETS,
} from "../packages/targets/dist/index.js";
import { targetsPage } from "./lib/targets-page.mjs";

writeFileSync(
  new URL("../docs/targets.md", import.meta.url),
  targetsPage({ TARGETS, foreignFiles, rulesFor, placesIn, skipReason, isShared }),
);
writeFileSync(
  new URL("../docs/palm.schema.json", import.meta.url),
  `${JSON.stringify(schema(), undefined, 2)}\n`,
);
console.log("Wrote docs/targets.md and docs/palm.schema.json");
