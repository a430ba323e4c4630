import { identityOf, openShared } from "@palm/merge";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";

const container = { format: "jsonc", at: ["instructions"], holds: "items", boilerplate: ["$schema"] };
const open = (text) => openShared(text, "jsonc", "config.json");
const put = (text, values) =>
  open(text).edit({ put: values.map((value) => ({ container, value })), take: [] });
const take = (text, value, memory) =>
  open(text).edit({ put: [], take: [{ container, id: identityOf({ container, value }) }], memory });

const LAYOUTS = [
  "{}",
  "{}\n",
  '{"theme":"dark"}',
  '{ "instructions": [] }\n',
  '{"instructions":["ours.md"]}',
  '{\n  "theme": "dark" // why\n}\n',
  '{\n\t"instructions": [\n\t\t"ours.md", // why\n\t],\n}',
  '// Top\n{\n    "instructions": [\n        /* none yet */\n    ],\n    "theme": "dark"\n}\n',
];

test("adding items and removing them in any order gives back the same bytes", () => {
  const file = fc
    .tuple(fc.constantFrom(...LAYOUTS), fc.constantFrom("\n", "\r\n"))
    .map(([text, lineEnd]) => text.replaceAll("\n", lineEnd));
  const items = fc
    .uniqueArray(fc.string({ unit: "grapheme", maxLength: 6 }), { minLength: 1, maxLength: 3 })
    .chain((values) =>
      fc.tuple(fc.constant(values), fc.shuffledSubarray(values, { minLength: values.length })),
    );
  const property = fc.property(file, items, (text, [values, removals]) => {
    const { text: filled, memory } = put(text, values);
    const before = parse(text);
    expect(parse(filled)).toEqual({ ...before, instructions: [...(before.instructions ?? []), ...values] });
    expect(removals.reduce((rest, value) => take(rest, value, memory).text, filled)).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a new file gets two spaces", () => {
  expect(put("", ["a.md"]).text).toBe(`${JSON.stringify({ instructions: ["a.md"] }, null, 2)}\n`);
});

test("an item that is there already is not added twice", () => {
  const text = '{ "instructions": ["a.md", "ours.md"] }';
  expect(put(text, ["a.md"]).text).toBe(text);
});

test("an item is found by its value after the user reorders the list", () => {
  expect(take('{ "instructions": ["a.md", "ours.md"] }', "a.md").text).toBe(
    '{ "instructions": ["ours.md"] }',
  );
});

test.each([
  ['{ "instructions": ["a.md"] }', true],
  ['{ "$schema": "s.json", "instructions": ["a.md"] }', true],
  ['{ "theme": "dark", "instructions": ["a.md"] }', false],
  ['// Ours\n{ "instructions": ["a.md"] }', false],
])("without its item, %j is hollow: %s", (text, isHollow) => {
  expect(take(text, "a.md").isHollow).toBe(isHollow);
});

test.each(['{ "instructions": "a.md" }', '{ "instructions": [', '["a.md"]'])("%j is refused", (text) => {
  expect(() => put(text, ["b.md"])).toThrow(
    expect.objectContaining({ code: "E_PARSE", message: expect.stringContaining("config.json") }),
  );
});
