import { identityOf, openShared } from "@palm/merge";
import fc from "fast-check";
import JSON5 from "json5";
import { describe, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";

const oneOf = (...choices) => fc.constantFrom(...choices);
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(""));

/** `top` with no entry in it, with or without `held` below it. */
function yamlFiles(brackets) {
  const empty = (indent, pair) =>
    joined(
      oneOf("", " null", " ~", "   Null", ` ${pair}`, `  ${pair[0]} ${pair[1]}`, `\n${indent}  ~`),
      oneOf("", " ", " # c", "   # c"),
      oneOf("", "\n", `\n${indent}# d`, `\n${indent}  # d:\n${indent}        # e: 1`, `\n\n${indent}    # d`),
    );
  const top = fc.oneof(
    joined(oneOf("top:"), empty("", "{}")),
    joined(oneOf("top:\n  held:", "top: # t\n  other: 1\n  held:"), empty("  ", brackets)),
    oneOf(`top: { held: ${brackets} }`, "top: {held: ~, other: 1}", "top: { held: , other: 1 }", "other: 1"),
  );
  return fc.oneof(
    {
      weight: 1,
      arbitrary: oneOf(
        "",
        " ",
        "\n",
        "# c",
        "# c\n\n  # d",
        "---",
        "--- # c\n# d",
        "{}",
        "~",
        "null # c",
        "{}\n      # c",
      ),
    },
    {
      weight: 6,
      arbitrary: joined(
        oneOf("", "---\n", "# c\n---\n", "base: &base\n  a: !!js env.A\ncopy: *base\n"),
        top,
        oneOf("", "", "\nlast: 1", "\nx: &x { a: 1 }\nz:\n  <<: *x", "\nlast: |\n  text", "\n..."),
      ),
    },
  );
}

function jsonFiles(brackets, key) {
  const empty = (pair) =>
    oneOf("null", pair, `${pair[0]} ${pair[1]}`, `${pair[0]}\n    // d: 1,\n  ${pair[1]}`);
  const top = fc.oneof(empty("{}"), joined(oneOf(`{ ${key("held")}: `), empty(brackets), oneOf(" }", ", }")));
  return fc.oneof(
    oneOf("", " ", "\n\t", "// c", "/* c */", "// c\n\n/* d */ ", "{}", "null // c"),
    joined(
      oneOf("{", "// c\n{\n  "),
      oneOf(`${key("top")}: `),
      top,
      oneOf("}", ", // c\n}", " /* c */\n}", `,\n  ${key("last")}: 1\n}`),
    ),
  );
}

const FORMATS = {
  yaml: { files: yamlFiles, read: (text) => parseYaml(text, { logLevel: "error" }) },
  jsonc: { files: (brackets) => jsonFiles(brackets, JSON.stringify), read: JSON5.parse },
  json5: { files: (brackets) => jsonFiles(brackets, String), read: JSON5.parse },
};

const FRAGMENTS = {
  keys: (name) => ({ key: name, value: { command: name, env: { A: "on" } } }),
  items: (name) => ({ value: name === "one" ? name : { name, args: [name] } }),
  groups: (name) => ({ value: { matcher: "Bash", hooks: [{ command: name }] } }),
};

describe.each(Object.keys(FORMATS))("hand-written %s", (format) => {
  const { files, read } = FORMATS[format];
  // The memory passes through the lock between two edits.
  const edit = ({ text, memory = {} }, changes) =>
    openShared(text, format, "config").edit({
      put: [],
      take: [],
      memory: JSON.parse(JSON.stringify(memory)),
      ...changes,
    });

  test.each([
    ["keys", ["top"]],
    ["keys", ["top", "held"]],
    ["items", ["top", "held"]],
    ["groups", ["top", "held"]],
    ["keys", []],
  ])("putting %s at %j and taking them gives back the same bytes", (holds, at) => {
    const container = { format, at, holds };
    const texts = fc
      .tuple(
        joined(oneOf("", "", "\uFEFF"), files(holds === "keys" ? "{}" : "[]"), oneOf("", "\n")),
        oneOf("\n", "\r\n"),
      )
      .map(([text, lineEnd]) => text.replaceAll("\n", lineEnd));
    const names = fc.shuffledSubarray(["one", "two", "zero"], { minLength: 1 });
    const batches = (list, atOnce) => (atOnce ? [list] : list.map((one) => [one]));
    const placed = (name) => ({ container, ...FRAGMENTS[holds](name) });

    const property = fc.property(
      texts,
      names,
      fc.boolean(),
      fc.boolean(),
      (text, order, putAtOnce, takeAtOnce) => {
        const added = order.toSorted().map(placed);
        const filled = batches(added, putAtOnce).reduce((state, put) => edit(state, { put }), { text });
        const held = at.reduce((parent, key) => parent[key], read(filled.text.replace("\uFEFF", "")));
        expect(Object.values(held).slice(-added.length)).toEqual(added.map(({ value }) => value));

        const slots = order.map((name) => ({ container, id: identityOf(placed(name)) }));
        expect(batches(slots, takeAtOnce).reduce((state, take) => edit(state, { take }), filled).text).toBe(
          text,
        );
      },
    );
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe("a key that was null", () => {
  const container = { format: "yaml", at: ["servers"], holds: "keys" };
  const open = (text) => openShared(text, "yaml", "config");
  const filled = open("servers: ~ # c\n").edit({ put: [{ container, key: "a", value: 1 }], take: [] });
  const take = (text, memory) => open(text).edit({ put: [], take: [{ container, id: "a" }], memory }).text;

  test("is filled as a block, and remembered", () => {
    expect(filled).toMatchObject({
      text: "servers: # c\n  a: 1\n",
      memory: { keep: ["/servers"], nulls: { "/servers": " ~" } },
    });
  });

  test("keeps what the user added since", () => {
    expect(take(`${filled.text}  b: 2\n`, filled.memory)).toBe("servers: # c\n  b: 2\n");
  });

  test.each([" ~ # planted", " ~\nhooks: {}", "null"])(
    "is not restored as %j from an edited lock",
    (spelling) => {
      expect(take(filled.text, { keep: ["/servers"], nulls: { "/servers": spelling } })).toBe(
        "servers: {} # c\n",
      );
    },
  );
});
