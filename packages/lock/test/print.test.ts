import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { printYaml } from "../src/print";

const PIECES = [..."aeEyN_x01.-/: #'\"\n\t,[{", "on", "null", "inf", "sha256:", "---", "é"];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }).map((pieces) => pieces.join(""));
const { map } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    text,
    fc.boolean(),
    fc.integer(),
    fc.array(text),
    tie("map"),
    fc.array(tie("map"), { maxLength: 3 }),
  ),
  map: fc.dictionary(text, tie("value"), { maxKeys: 4, noNullPrototype: true }),
}));

test.each(["1.1", "1.2"])("whatever is printed reads back the same as YAML %s", (version) => {
  fc.assert(
    fc.property(map, (entry) => {
      expect(parse(printYaml({ entries: [entry] }), { version })).toEqual({ entries: [entry] });
    }),
    { numRuns: 2000 },
  );
});

test("a short list takes one line, and a script keeps its lines", () => {
  const entries = [{ name: "1_000", targets: ["claude", "codex"], gone: undefined, command: "cd a\nmake\n" }];
  expect(printYaml({ entries })).toBe(`entries:
  - name: "1_000"
    targets: [claude, codex]
    command: |
      cd a
      make
`);
});
