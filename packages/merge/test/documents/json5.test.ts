import JSON5 from "json5";
import { expect, test } from "vitest";
import { append, documents, failure, remove, set } from "./helpers";

const { parse, edit } = documents("json5");

test.each([
  "{ a: 1, $b_2: 2, 'c d': 3, é: 4, \\u0061b: 5, }",
  "{ null: 1, true: 2, Infinity: 3, NaN: 4, NULL: 5 }",
  "[0xFF, -0x10, +1, .5, 5., -.5, 1e3, 5.e1, 0.5, -0, Infinity, -Infinity, +Infinity, NaN, -NaN]",
  String.raw`['it\'s', "\x41\u0042\0\v\q", 'say "hi"']`,
  "['one \\\ntwo', 'one \\\r\ntwo', 'a\u1680b']",
  "\u00A0{\v a\f:\u2003 1\u2028,\uFEFF\u1680}\u2029",
  "/* a */ [ // b\r\n null /** c **/ ] // d",
  "{ a: 1, a: 2, __proto__: { x: 1 } }",
])("%j reads as the reference parser reads it", (text) => {
  expect(parse(text)).toEqual(JSON5.parse(text));
});

test("a text of only comments has no value, however many there are", () => {
  const comments = "// c\n".repeat(50_000);
  expect(parse(comments)).toBeUndefined();
  expect(parse(`${comments}[1]`)).toEqual([1]);
});

test.each([
  ["{\n  a: 'x', // it's\n}\n", "{\n  a: 'x', // it's\n  \"b\": [\n    1\n  ],\n}\n"],
  ["{url:'http://x, y',n:0x1}", "{url:'http://x, y',n:0x1,\"b\":[1]}"],
  ["{ a: 'x\\\r\ny' }\r\n", "{ a: 'x\\\r\ny', \"b\": [1] }\r\n"],
])("adding to %j and removing again keeps every byte", (before, after) => {
  expect(edit(before, append(["b"], 1))).toBe(after);
  expect(edit(after, remove(["b"]))).toBe(before);
});

test("a replaced value keeps its key as written", () => {
  expect(edit("{ a: +1, 'b': NaN }", set(["a"], "x"))).toBe("{ a: \"x\", 'b': NaN }");
});

test.each([
  ["{\n  a: 1\n  b: 2\n}", 3],
  ["{\n  a: b\n}", 2],
  ["{\n  a: 'x\n}", 2],
  ["{\n  a: 01 }", 2],
  ["{\n  a: 1", 2],
  ["{\n  a:", 2],
  ["[\n  1,,]", 2],
  ["[\n  1,", 2],
  ["{}\n{}", 2],
  ["\n/* open", 2],
  ["{\n  -Infinity: 1 }", 2],
])("%j is refused with its file and line", (text, line) => {
  expect(() => JSON5.parse(text)).toThrow();
  expect(failure(() => parse(text))).toMatch(
    new RegExp(`^E_PARSE config.json5:${line}: [a-z].*[^)]\\.$`, "s"),
  );
});

test("a line comment that a Unicode separator ends is refused rather than misread", () => {
  expect(failure(() => parse("{ // c\u2028a: 1\n}"))).toMatch(/^E_PARSE config.json5:1: .*separator/);
});
