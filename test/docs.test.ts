import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as targets from "../packages/targets/src";
import { targetsPage } from "../scripts/lib/targets-page.mjs";

test("docs/targets.md says what the adapters say", () => {
  const page = readFileSync(new URL("../docs/targets.md", import.meta.url), "utf8");
  expect(page, "Run: npm run build && node scripts/generate-docs.mjs").toBe(targetsPage(targets));
});
