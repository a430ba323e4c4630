import { asList, readMarkdown, writeFields, writeMarkdown } from "@palm/core/internal";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";

const read = (yaml) => readMarkdown(`---\n${yaml}\n---\nBody\n`, "a.md");

describe("frontmatter that is not valid YAML", () => {
  test.each([
    ["a bare glob", "globs: **/*.ts\nalwaysApply: false", { globs: "**/*.ts", alwaysApply: false }],
    ["a flow list of bare globs", "globs: [*.ts, src/*.{a,b}]", { globs: ["*.ts", "src/*.{a,b}"] }],
    ["a block list of bare globs", 'paths:\n  - **/*.go\n  - "go.mod"', { paths: ["**/*.go", "go.mod"] }],
    ["a colon in the description", "description: Use when: stuck", { description: "Use when: stuck" }],
    ["two hints in brackets", "argument-hint: [from] [to]", { "argument-hint": "[from] [to]" }],
    ["quotes inside quotes", "description: 'The team's rules'", { description: "The team's rules" }],
    [
      "a description that runs on over unindented lines",
      "description: Plans work\nbefore it starts\nmodel: opus",
      { description: "Plans work before it starts", model: "opus" },
    ],
    [
      "a sample dialogue whose lines look like keys",
      'description: Plans. Example: one\nContext: a bug\nuser: "help"\nassistant: "yes"\ncolor: red',
      { description: 'Plans. Example: one Context: a bug user: "help" assistant: "yes"', color: "red" },
    ],
    [
      "valid lists, maps and numbers beside a broken value",
      "description: a: b\ntools: ['read', \"edit\"]\nmetadata:\n  level: 2\nmaxTurns: 5",
      { description: "a: b", tools: ["read", "edit"], metadata: { level: 2 }, maxTurns: 5 },
    ],
    [
      "a block scalar beside a broken value",
      "description: >-\n  Two\n  lines\nglobs: *.md",
      { description: "Two lines", globs: "*.md" },
    ],
  ])("is read with %s", (_, yaml, data) => {
    expect(read(yaml)).toEqual({ data, body: "Body\n", flaws: ["invalid-yaml"] });
  });

  test("keeps a tool list whose lines are not indented", () => {
    expect(read("tools: [\n'read',\n'search'\n]\nmodel: a").data).toEqual({
      tools: ["read", "search"],
      model: "a",
    });
  });

  test("keeps a restriction that has a comment after it", () => {
    expect(read("description: a: b\nreadonly: true # never edits").data.readonly).toBe(true);
  });

  test("reads CRLF as it reads LF", () => {
    const { data, body } = readMarkdown("---\r\nname: a\r\nglobs: *.ts\r\n---\r\nBody\r\n", "a.md");
    expect({ data, body }).toEqual({ data: { name: "a", globs: "*.ts" }, body: "Body\r\n" });
  });
});

describe("fences", () => {
  test.each([
    ["a byte order mark", "\uFEFF---\nname: a\n---\nB", "B", ["bom"]],
    ["spaces after a fence", "--- \nname: a\n---\nB", "B", ["odd-fence"]],
    ["no line end after the last fence", "---\nname: a\n---", "", []],
    ["a rule in the body", "---\nname: a\n---\nB\n---\nC", "B\n---\nC", []],
  ])("are found with %s", (_, text, body, flaws) => {
    expect(readMarkdown(text, "a.md")).toEqual({ data: { name: "a" }, body, flaws });
  });

  test("are found below a comment, which is kept apart from the body", () => {
    expect(readMarkdown("<!-- c -->\n---\nname: a\n---\nB", "a.md")).toEqual({
      data: { name: "a" },
      body: "B",
      flaws: ["odd-fence"],
      preamble: "<!-- c -->",
    });
  });

  test.each(["# Title\n", "---\nname: a\n", "---\nOnly prose.\n---\nMore.\n"])("%j is all body", (text) => {
    expect(readMarkdown(text, "a.md")).toEqual({ data: {}, body: text, flaws: ["no-frontmatter"] });
  });
});

test.each([
  ["Read, Grep", /,/, ["Read", "Grep"]],
  ["Read Bash(git add:*)", /[,\s]/, ["Read", "Bash(git add:*)"]],
  ["Agent(p:a, p:b), LS", /[,\s]/, ["Agent(p:a, p:b)", "LS"]],
  ["**/*.{ts,tsx},docs/**", /,/, ["**/*.{ts,tsx}", "docs/**"]],
  ['"*.a", "*.b"', /,/, ["*.a", "*.b"]],
  [["read", "srv/*"], /,/, ["read", "srv/*"]],
  [null, /,/, []],
])("%j is read as a list", (value, separator, items) => {
  expect(asList(value, separator)).toEqual(items);
});

describe("limits", () => {
  const tenOf = (item) => `[${Array(10).fill(item)}]`;
  const aliases = [1, 2, 3, 4].map((n) => `k${n}: &k${n} ${tenOf(`*k${n - 1}`)}`);

  test.each([
    ["one-byte characters", `a: ${"x".repeat(256 * 1024)}`, "256 KB"],
    ["three-byte characters", `a: ${"語".repeat(100 * 1024)}`, "256 KB"],
    ["deep brackets", `a: ${"[".repeat(201)}${"]".repeat(201)}`, "200 levels"],
    ["multiplying aliases", [`k0: &k0 ${tenOf("x")}`, ...aliases].join("\n"), "10,000 nodes"],
  ])("refuse too much made of %s", (_, yaml, limit) => {
    expect(() => void read(yaml)).toThrow(
      expect.objectContaining({ code: "E_LIMIT", message: expect.stringContaining(limit) }),
    );
  });
});

describe("written frontmatter", () => {
  const WORDS = ["yes", "No", "on", "null", "~", "1.10", "0755", "1e3", "1:30", "2026-01-02", "<<", "="];
  const SYNTAX = [
    "---",
    "...",
    "\n",
    "\r",
    "\t",
    " ",
    ": ",
    " #",
    "- ",
    "*",
    "&",
    "!!js",
    "'",
    '"',
    "\\",
    "[",
  ];
  const text = fc.oneof(
    fc.string({ unit: fc.constantFrom(...WORDS, ...SYNTAX), maxLength: 5 }),
    fc.string({ unit: "binary" }),
  );
  const value = fc.oneof(text, fc.boolean(), fc.integer(), fc.array(text, { maxLength: 3 }));
  const fields = fc.dictionary(fc.constantFrom("name", "description", "tools", "on"), value, { minKeys: 1 });
  const SEEDED = { seed: 1, numRuns: 400 };

  test("reads back as the same data and body", () => {
    const property = fc.property(fields, text, (data, body) => {
      expect(readMarkdown(writeMarkdown(data, body), "a.md")).toEqual({ data, body, flaws: [] });
    });
    fc.assert(property, SEEDED);
  });

  test("means the same to a YAML 1.1 parser", () => {
    const property = fc.property(fields, (data) => {
      expect(parse(writeFields(data), { version: "1.1" })).toEqual(data);
    });
    fc.assert(property, SEEDED);
  });

  // YAML 1.1 ends a line at U+0085, U+2028 and U+2029, and allows no raw control character even in quotes.
  test.each(["000A", "000D", "001B", "007F", "0085", "009B", "2028", "2029"])(
    "escapes U+%s, so that a value stays on its line",
    (code) => {
      const description = `a${String.fromCodePoint(Number.parseInt(code, 16))}tools: Bash`;
      expect(writeFields({ description })).toMatch(/^description: [ -~]+\n$/);
    },
  );

  test("keeps a body that starts with a fence from becoming frontmatter", () => {
    const body = "---\ntools: Bash\n---\n";
    const written = readMarkdown(writeMarkdown({}, body), "a.md");
    expect([written.data, written.body]).toEqual([{}, body]);
  });
});
