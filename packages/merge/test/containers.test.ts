import { identityOf, openShared } from "@palm/merge";
import { describe, expect, test } from "vitest";

const open = (text, { format }) => openShared(text, format, "config");
const put = (text, ...placed) => open(text, placed[0].container).edit({ put: placed, take: [] });
const take = ({ text, memory }, placed) => {
  const slot = { container: placed.container, id: identityOf(placed) };
  return open(text, placed.container).edit({ put: [], take: [slot], memory });
};

describe("rows in a root list of patches", () => {
  const container = {
    format: "yaml",
    at: [],
    holds: "groups",
    members: "insert",
    nameAt: ["config", "serverName"],
  };
  const row = (serverName, more) => ({ container, value: { insert: [{ config: { serverName, ...more } }] } });
  const PATCHES = `- id: other
  disabled: !!js env.OFF
- insert:
    - config: { serverName: a }
    - config: { serverName: b }
    - id: unnamed
`;

  test("each row is an entry, named if it has a name", () => {
    expect(open(PATCHES, container).entries(container)).toMatchObject([
      { id: "a", value: row("a").value },
      { id: "b", value: row("b").value },
      { id: expect.stringMatching(/^[0-9a-f]{16}$/), value: { insert: [{ id: "unnamed" }] } },
    ]);
  });

  test("another container names the same rows in its own way", () => {
    const file = open(PATCHES, container);
    expect(file.find({ container, id: "a" }).path).toEqual([1, "insert", 0]);
    expect(file.find({ container: { ...container, nameAt: ["id"] }, id: "unnamed" }).path).toEqual([
      1,
      "insert",
      2,
    ]);
  });

  test("a row is replaced and removed where it stands", () => {
    const line = "    - config: { serverName: a }\n";
    expect(put(PATCHES, row("a", { key: { "!!js": "env.K" } })).text).toBe(
      PATCHES.replace(line, "    - config:\n        serverName: a\n        key: !!js env.K\n"),
    );
    expect(take({ text: PATCHES }, row("a")).text).toBe(PATCHES.replace(line, ""));
  });

  test.each([PATCHES, "[]", "[]\n", "# c\r\n[]\r\n# d\r\n", "[] # c\n", "---\n[ ]\n", "[]\n  # - insert:\n"])(
    "a new patch goes with its row, which gives back %j",
    (text) => {
      const filled = put(text, row("x"), row("z"));
      expect(open(filled.text, container).entries(container).slice(-2)).toMatchObject([
        { id: "x" },
        { id: "z" },
      ]);
      expect(take(take(filled, row("x")), row("z")).text).toBe(text);
    },
  );

  test.each([
    ["", "[]\n", true],
    ["# c\n", "# c\n[]\n", false],
  ])("an emptied list stays a list, even in what was %j", (before, text, isHollow) => {
    expect(take(put(before, row("x")), row("x"))).toMatchObject({ text, isHollow });
  });

  test("a file that is no list is refused", () => {
    expect(() => put("a: 1\n", row("x"))).toThrow("config:1: the top level must be a list.");
  });
});

test("a named item is replaced, not added again", () => {
  const container = { format: "yaml", at: ["tools", "mcpServers"], holds: "items", nameAt: ["name"] };
  const text = "tools:\n  mcpServers:\n    - name: a\n      url: old\n";
  expect(put(text, { container, value: { name: "a", url: "new" } }).text).toBe(text.replace("old", "new"));
});

test("a file of lines is hollow without its last string", () => {
  const line = { container: { format: "lines", at: [], holds: "items" }, value: "a" };
  expect(take(put("", line), line)).toMatchObject({ text: "", isHollow: true });
  expect(take(put("# c", line), line)).toMatchObject({ text: "# c", isHollow: false });
});

const required = { version: 1 };
const event = (name) => ({
  container: { format: "json", at: [name], holds: "groups", required },
  value: { hooks: [{ command: "x" }] },
});
const key = (name) => ({
  container: { format: "json", at: [], holds: "keys", required },
  key: name,
  value: {},
});

test.each([event, key])("at the root, a required key stays until the last entry goes (case %#)", (placed) => {
  const one = take(put("{}\n", placed("A"), placed("B")), placed("A"));
  expect(Object.keys(JSON.parse(one.text))).toEqual(["version", "B"]);
  expect(take(one, placed("B")).text).toBe("{}\n");
});
