import { describe, expect, test } from "vitest";
import { append, documents, failure, remove, set } from "./helpers";

const { parse, edit } = documents("json");

describe("adding a key and removing it again", () => {
  test.each([
    ["two spaces", '{\n  "a": 1.0\n}\n', '{\n  "a": 1.0,\n  "n": {\n    "x": 1\n  }\n}\n'],
    ["tabs, no final newline", '{\n\t"a": 1\n}', '{\n\t"a": 1,\n\t"n": {\n\t\t"x": 1\n\t}\n}'],
    [
      "a BOM, CRLF and four spaces",
      '\uFEFF{\r\n    "a": 1\r\n}\r\n',
      '\uFEFF{\r\n    "a": 1,\r\n    "n": {\r\n        "x": 1\r\n    }\r\n}\r\n',
    ],
    ["a trailing comma", '{\n  "a": 1,\n}', '{\n  "a": 1,\n  "n": {\n    "x": 1\n  },\n}'],
    ["an end-of-line comment", '{\n  "a": 1 // a\n}', '{\n  "a": 1, // a\n  "n": {\n    "x": 1\n  }\n}'],
    ["one line", '{ "a": 12345678901234567890 }', '{ "a": 12345678901234567890, "n": { "x": 1 } }'],
    ["minified text", '{"a":[1,2]}', '{"a":[1,2],"n":{"x":1}}'],
    ["an empty object", "{}\n", '{\n  "n": {\n    "x": 1\n  }\n}\n'],
    ["only a comment inside", "{\n  // none\n}", '{\n  // none\n  "n": {\n    "x": 1\n  }\n}'],
  ])("with %s", (_, before, after) => {
    expect(edit(before, set(["n", "x"], 1))).toBe(after);
    expect(edit(after, remove(["n"]))).toBe(before);
  });
});

test.each([
  ["[1,2]", 1, "[1]"],
  ["[1, 2, 3]", 0, "[2, 3]"],
  ["[1,]", 0, "[]"],
  ["[\n  1, // one\n  // two\n  2 // too\n]", 1, "[\n  1 // one\n  // two\n  // too\n]"],
  ["[1, // one\n 2]", 1, "[1 // one\n ]"],
])("removing from %j keeps commas valid and comments whole", (before, index, after) => {
  expect(edit(before, remove([index]))).toBe(after);
});

test("a blank file gets two spaces and a final newline", () => {
  expect(parse(" // nothing\n")).toBeUndefined();
  expect(edit("", append(["a"], 1), append(["a"], 2))).toBe('{\n  "a": [\n    1,\n    2\n  ]\n}\n');
  expect(edit(edit("// mine\n", set(["a"], 1)), remove([]))).toBe("// mine\n");
});

test("paths refer to the original, so one call can swap every item of a list", () => {
  const positions = Array.from({ length: 400 }, (_, index) => index);
  const edits = positions.flatMap((index) => [remove([index]), append([], `n${index}`)]);
  const expected = positions.map((index) => `n${index}`);
  expect(edit(JSON.stringify(positions, null, 4), ...edits)).toBe(JSON.stringify(expected, null, 4));
});

test("an absent path and an equal value change nothing", () => {
  const text = '{ "a": 1.0, "l": [] }';
  expect(edit(text, remove(["b", "c"]), remove(["l", 3]), set(["a"], 1))).toBe(text);
});

test("the caller's values are not changed by later edits", () => {
  const value = {};
  expect(parse(edit("{}", set(["a"], value), set(["a", "b"], 1)))).toEqual({ a: { b: 1 } });
  expect(value).toEqual({});
});

test("of duplicate keys the last is read and edited, and all are removed", () => {
  const text = '{"a":[1],"b":2,"a":{"x":1},}';
  expect(parse(text)).toEqual({ a: { x: 1 }, b: 2 });
  expect(edit(text, set(["a", "x"], 2))).toBe('{"a":[1],"b":2,"a":{"x":2},}');
  expect(edit(text, remove(["a"]))).toBe('{"b":2,}');
});

test.each([
  ['{\n  "a": 1\n  "b": 2\n}', [], "config.json:3: comma expected."],
  ['{ "a": "x" }', [set(["a", "b"], 1)], "config.json: a must be a map, but it is a string."],
  ['{ "a": {} }', [append(["a"], 1)], "config.json: a must be a list, but it is a map."],
  ['{ "a": [] }', [set(["a", 0], 1)], "config.json: there is no list item at a[0]."],
])("%j is refused with its file and place", (text, edits, message) => {
  expect(failure(() => edit(text, ...edits))).toBe(`E_PARSE ${message}`);
});
