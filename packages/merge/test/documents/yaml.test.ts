import { describe, expect, test } from "vitest";
import { append, documents, failure, remove, set } from "./helpers";

const { parse, edit } = documents("yaml");
const failsafe = documents("yaml", { yamlSchema: "failsafe" });

test("new values look hand-written", () => {
  const source = ["sources", "owner/repo"];
  const first = edit(
    "targets: [claude]   # ours\n",
    append(["targets"], "codex"),
    set([...source, "ref"], "^1.1"),
    append([...source, "skills"], "tdd"),
    append([...source, "plugins"], { name: "gh-cli", exclude: ["hook:gh-cli"] }),
  );
  expect(edit(first, append([...source, "skills"], { name: "triage", as: "my-triage" }))).toBe(
    `targets: [claude, codex]   # ours
sources:
  owner/repo:
    ref: ^1.1
    skills: [tdd, { name: triage, as: my-triage }]
    plugins:
      - { name: gh-cli, exclude: [hook:gh-cli] }
`,
  );
});

describe("adding and removing again", () => {
  test.each([
    ["no final newline", "a: 0755", set(["b"], 1), ["b"], "a: 0755\nb: 1"],
    ["a BOM and CRLF", "\uFEFFa: 1\r\n", set(["b", "c"], 1), ["b"], "\uFEFFa: 1\r\nb:\r\n  c: 1\r\n"],
    ["four spaces", "a:\n    x: 1\n", set(["b", "c"], 1), ["b"], "a:\n    x: 1\nb:\n    c: 1\n"],
    ["an unindented list", "a:\n- x # x\nb: 1\n", append(["a"], "z"), ["a", 1], "a:\n- x # x\n- z\nb: 1\n"],
    ["an empty map", "a: {} # c\nb: 1\n", set(["a", "x"], 1), ["a", "x"], "a: # c\n  x: 1\nb: 1\n"],
    ["an empty list", "a: []\n", append(["a"], "x"), ["a", 0], "a: [x]\n"],
    ["an empty root list", "# c\n[]\n", append([], { id: 1 }), [0], "# c\n- { id: 1 }\n"],
    ["a flow map", "a: { x: 1 }\n", set(["a", "z"], "p, q"), ["a", "z"], 'a: { x: 1, z: "p, q" }\n'],
    ["a tall flow list", "a: [\n  x, # x\n]\n", append(["a"], "z"), ["a", 1], "a: [\n  x, # x\n  z,\n]\n"],
    ["a tag", "- a: !!js x.y\n", append([], { a: 1 }), [1], "- a: !!js x.y\n- a: 1\n"],
    ["a block scalar", "a: |\n  x\n\n# c\n", set(["b"], 1), ["b"], "a: |\n  x\nb: 1\n\n# c\n"],
    ["kept empty lines", "a: |+\n  x\n\n", set(["b"], 1), ["b"], "a: |+\n  x\n\nb: 1\n"],
    ["a deeper comment", "a:\n  x: 1\n  # y\n", set(["b"], 1), ["b"], "a:\n  x: 1\n  # y\nb: 1\n"],
    ["an empty last value", "a:\n  x: # c\n", set(["b"], 1), ["b"], "a:\n  x: # c\nb: 1\n"],
    ["an empty last item", "a:\n  - x\n  -\n", set(["b"], 1), ["b"], "a:\n  - x\n  -\nb: 1\n"],
    ["an anchored first key", "&k a: 1\n", set(["b"], 1), ["b"], "&k a: 1\nb: 1\n"],
    ["only comments", "# c\n", set(["a"], 1), [], "# c\na: 1\n"],
    ["only markers", "---\n...\n", set(["a"], 1), [], "---\na: 1\n...\n"],
  ])("with %s", (_, before, addition, path, after) => {
    expect(edit(before, addition)).toBe(after);
    expect(edit(after, remove(path))).toBe(before);
  });
});

test.each([
  ["# a\na: 1 # one\nb: 2\n", ["a"], "# a\n# one\nb: 2\n"],
  ["a: # mine\n  x: 1\nb: 2\n", ["a"], "# mine\nb: 2\n"],
  ["- a: 1\n  b: 2\n", [0, "a"], "- b: 2\n"],
  ["- a: 1\n- b\n", [0, "a"], "- {}\n- b\n"],
  ["a:\n  # x\n  - x\nb: 1\n", ["a", 0], "a: []\n  # x\nb: 1\n"],
  ["a: 1\n", ["a"], "{}\n"],
  ["a: [!!js x, y]\n", ["a", 0], "a: [y]\n"],
])("removing from %j keeps the rest", (before, path, after) => {
  expect(edit(before, remove(path))).toBe(after);
});

test.each([
  ["a:   old  # c\n", "new", "a:   new  # c\n"],
  ["a: # c\n  x: 1\nb: 2\n", "new", "a: new # c\nb: 2\n"],
  ["a: 1 # c\n", { x: 1 }, "a: # c\n  x: 1\n"],
  ["a: >- # c\n  text\nb: 2\n", 1, "a: 1 # c\nb: 2\n"],
  ["a:\n  # why\n  old\n", 1, "a: 1 # why\n"],
  ["{ a: , b: 2 }\n", 1, "{ a: 1 , b: 2 }\n"],
])("replacing in %j keeps the rest", (before, value, after) => {
  expect(edit(before, set(["a"], value))).toBe(after);
});

test.each([
  ["a:\nb: 1\n", "a: [x]\nb: 1\n"],
  ["a: # c\n", "a: [x] # c\n"],
])("the empty value in %j is a missing list under both schemas", (before, after) => {
  expect(edit(before, append(["a"], "x"))).toBe(after);
  expect(failsafe.edit(before, append(["a"], "x"))).toBe(after);
});

test("the failsafe schema reads text and still writes other scalars", () => {
  expect(failsafe.parse("ref: 1.10\nskills:\n")).toEqual({ ref: "1.10", skills: "" });
  expect(failsafe.edit("ref: 1.10\n", set(["on"], true))).toBe("ref: 1.10\non: true\n");
});

test("strings are quoted only where they must be", () => {
  const strings = ["1.10", "true", "a: b", "", "x\ny", "@s", "yes", "a:b", "-y", "v1.10"];
  expect(edit("", set(["a"], strings))).toBe(
    'a: ["1.10", "true", "a: b", "", "x\\ny", "@s", "yes", a:b, -y, v1.10]\n',
  );
});

test("long lists wrap when they grow, and are blocks when they are new", () => {
  const [a, b, c, d] = [..."abcd"].map((letter) => letter.repeat(40));
  const grown = edit(`l: [${a}] # c\n`, append(["l"], b), append(["l"], c), append(["l"], d));
  expect(grown).toBe(`l: [${a}, ${b},\n  ${c}, ${d}] # c\n`);
  expect(edit(grown, remove(["l", 1]), remove(["l", 2]), remove(["l", 3]))).toBe(`l: [${a}] # c\n`);
  expect(edit("", set(["l"], [a, b, c]))).toBe(`l:\n  - ${a}\n  - ${b}\n  - ${c}\n`);
});

test("an edit that would also change an alias is refused", () => {
  const text = "a: &shared [x]\nb: *shared\n";
  expect(failure(() => edit(text, append(["a"], "y")))).toMatch(/^E_PARSE config.yaml: .* edit a .*anchors/);
  expect(failure(() => edit(text, append(["b"], "y")))).toMatch(/^E_PARSE config.yaml: .* edit b .*alias/);
});

test("tagged values are read as plain data", () => {
  expect(parse("a: !!timestamp 2001-12-14\nb: !!binary aGk=\nc: !!set { x }\n")).toEqual({
    a: "2001-12-14",
    b: "aGk=",
    c: { x: null },
  });
});

test("malformed text names its line", () => {
  expect(failure(() => parse("a: 1\na: 2\n"))).toMatch(/^E_PARSE config.yaml:2: /);
});
