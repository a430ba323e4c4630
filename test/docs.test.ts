import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { schema } from "../packages/engine/src";
import { isShared, placesIn, rulesFor, skipReason, TARGETS } from "../packages/targets/src/internal";
import { targetsPage } from "../scripts/lib/targets-page.mjs";

test("docs/targets.md says what the adapters say", () => {
  const page = readFileSync(new URL("../docs/targets.md", import.meta.url), "utf8");
  expect(page, "Run: npm run build && node scripts/generate-docs.mjs").toBe(
    targetsPage({ TARGETS, rulesFor, placesIn, skipReason, isShared }),
  );
});

test("docs/palm.schema.json is the schema that palm validates with", () => {
  const stored = JSON.parse(readFileSync(new URL("../docs/palm.schema.json", import.meta.url), "utf8"));
  expect(stored, "Run: npm run build && node scripts/generate-docs.mjs").toEqual(schema());
});
