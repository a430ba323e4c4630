// Writes the pages that come from the adapters. Run it after `npm run build`.
import { writeFileSync } from "node:fs";
import * as targets from "../packages/targets/dist/index.js";
import { targetsPage } from "./lib/targets-page.mjs";

writeFileSync(new URL("../docs/targets.md", import.meta.url), targetsPage(targets));
console.log("Wrote docs/targets.md");
