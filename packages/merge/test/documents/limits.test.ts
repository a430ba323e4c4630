import { expect, test } from "vitest";
import { append, documents, failure, remove, set } from "./helpers";

const brackets = (depth) => "[".repeat(depth) + "]".repeat(depth);

test.each([
  ["json", brackets(201)],
  ["json", brackets(100_000)],
  ["jsonc", `// c\n${brackets(100_000)}`],
  ["json5", brackets(201)],
  ["json5", `// c\n${brackets(100_000)}`],
  ["yaml", brackets(100_000)],
  ["yaml", `${"- ".repeat(300)}x`],
  ["toml", `a = ${brackets(100_000)}`],
  ["toml", `${"a.".repeat(100_000)}a = 1`],
  ["toml", `[${"a.".repeat(150)}a]\n${"a.".repeat(150)}a = 1`],
])("deep %s is past the limit (case %#)", (format, text) => {
  expect(failure(() => documents(format).parse(text))).toMatch(/^E_LIMIT .* 200 levels/);
});

test("200 levels are read, and no edit may go deeper", () => {
  const { parse, edit } = documents("json");
  expect(JSON.stringify(parse(brackets(200)))).toBe(brackets(200));
  expect(failure(() => edit("[]", append([], JSON.parse(brackets(100_000)))))).toMatch(/^E_LIMIT/);
});

test("the size limit counts bytes", () => {
  const text = `"${"€".repeat(22 * 1024 * 1024)}"`;
  expect(failure(() => documents("json").parse(text))).toMatch(/^E_LIMIT .* 64 MB/);
});

test.each([
  ["json", '{ "a": 1 }'],
  ["jsonc", '{ "a": 1 } // c'],
  ["json5", "{ a: 1 }"],
  ["yaml", "a: 1\n"],
  ["toml", "a = 1\n"],
])("__proto__ is an ordinary key in %s", (format, text) => {
  const { parse, edit } = documents(format);
  const added = edit(text, set(["__proto__", "__proto__", "x"], 1));
  expect(JSON.stringify(parse(added))).toBe('{"a":1,"__proto__":{"__proto__":{"x":1}}}');
  expect(edit(added, remove(["__proto__"]))).toBe(text);
  expect({}.x).toBeUndefined();
});

test("a TOML string too long for the parser is a coded error", () => {
  const text = `a = "${"x".repeat(1_000_000)}"`;
  expect(failure(() => documents("toml").parse(text))).toMatch(/^E_LIMIT config.toml /);
});
