import { JS_TAG } from "@palm/core/internal";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { append, documents, failure, set } from "./helpers";

const { parse, edit } = documents("yaml");
const failsafe = documents("yaml", { yamlSchema: "failsafe" });
const js = (text) => ({ [JS_TAG]: text });

test("a !!js scalar reads as an object of one key", () => {
  expect(parse("a: &k !!js env.K\nb: [!!js '1', !!js 2, *k]\nc: !!js |\n  f()\nd: '!!js x'\n")).toEqual({
    a: js("env.K"),
    b: [js("1"), js("2"), js("env.K")],
    c: js("f()\n"),
    d: "!!js x",
  });
});

test.each([
  [js("env.K"), "!!js env.K", "!!js env.K"],
  [js("f(a, b)"), "!!js f(a, b)", '!!js "f(a, b)"'],
  [js("'Bearer ' + env.K"), `!!js "'Bearer ' + env.K"`, `!!js "'Bearer ' + env.K"`],
  [js("a ? b : c"), '!!js "a ? b : c"', '!!js "a ? b : c"'],
  ["!!js env.K", '"!!js env.K"', '"!!js env.K"'],
  [js(1), '\n  "!!js": 1', '{ "!!js": 1 }'],
  [{ ...js("x"), b: 1 }, '\n  "!!js": x\n  b: 1', '{ "!!js": x, b: 1 }'],
])("%j is written in a block and in brackets", (value, inBlock, inFlow) => {
  expect(edit("a: !!js old\n", set(["a"], 0), set(["a"], value))).toBe(
    `a: ${inBlock}\n`.replace(" \n", "\n"),
  );
  expect(edit("a: [!!js 'kept']\n", append(["a"], value))).toBe(`a: [!!js 'kept', ${inFlow}]\n`);
});

test("any expression reaches a parser that knows the tag", () => {
  const customTags = [{ tag: "tag:yaml.org,2002:js", resolve: (text) => ({ ran: text }) }];
  const property = fc.property(fc.string(), (text) => {
    const edited = edit("b: [1]\n", append(["b"], js(text)), set(["c"], js(text)), set(["d"], [js(text)]));
    const ran = { ran: text };
    expect(parseYaml(edited, { customTags })).toEqual({ b: [1, ran], c: ran, d: [ran] });
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("an expression is no map to add to", () => {
  expect(failure(() => edit("a: !!js f()\n", set(["a", "b"], 1)))).toMatch(/^E_PARSE config.yaml: .*tag/);
});

test.each([
  "yes",
  "No",
  "on",
  "OFF",
  "y",
  "1_000",
  "0b11",
  "12:30",
  "1_0.5",
  "2026-01-02",
  "2026-1-2 3:04:05",
  "=",
])("%s is quoted for YAML 1.1 parsers, except under the failsafe schema", (word) => {
  expect(edit("", set([word], word))).toBe(`"${word}": "${word}"\n`);
  expect(failsafe.edit("", set([word], word))).toBe(`${word}: ${word}\n`);
});

test("what PyYAML cannot read between brackets is quoted there", () => {
  const words = ["https://x.example/?a=1", ":a", "0755"];
  expect(edit("", set(["a"], words))).toBe('a: ["https://x.example/?a=1", ":a", "0755"]\n');
});

test("the failsafe schema has no !!js", () => {
  expect(failsafe.parse("a: !!js x\n")).toEqual({ a: "x" });
  expect(failsafe.edit("", set(["a"], js("x")))).toBe('a:\n  "!!js": x\n');
});
