import { describe, expect, test } from "vitest";
import { append, documents, failure, remove, set } from "./helpers";

const { parse, edit } = documents("toml");

describe("adding and removing again", () => {
  const server = set(["mcp_servers", "x"], { command: "x" });
  const table = '[mcp_servers.x]\ncommand = "x"';
  test.each([
    ["an empty file", "", server, `${table}\n`],
    ["no final newline", "a = 1.0 # c", server, `a = 1.0 # c\n\n${table}`],
    ["a BOM and CRLF", "\uFEFFa = 1\r\n", server, `\uFEFFa = 1\n\n${table}\n`.replaceAll("\n", "\r\n")],
    ["a last comment", "[a]\n# end\n", server, `[a]\n# end\n\n${table}\n`],
    [
      "an inline parent",
      "mcp_servers = { a = 1 }\n",
      server,
      'mcp_servers = { a = 1, x = { command = "x" } }\n',
    ],
    ["a quoted key", "", set(["a.b"], { env: { K: "v" }, n: 1 }), '["a.b"]\nn = 1\n\n["a.b".env]\nK = "v"\n'],
    ["a first top-level key", "# file\n\n# a\n[a]\n", set(["k"], 1), "# file\nk = 1\n\n# a\n[a]\n"],
    [
      "an indented table",
      "[a]\n  x = 1 # c\n\n[b]\n",
      set(["a", "y"], [1]),
      "[a]\n  x = 1 # c\n  y = [1]\n\n[b]\n",
    ],
    ["dotted keys", "a.x = 1\nb = 2\n", set(["a", "y"], 2), "a.x = 1\na.y = 2\nb = 2\n"],
    ["a table without a header", "[a.b]\n", set(["a", "y"], 2), "a.y = 2\n[a.b]\n"],
  ])("with %s", (_, before, addition, after) => {
    expect(edit(before, addition)).toBe(after);
    expect(edit(after, remove(addition.path))).toBe(before);
  });

  test.each([
    ["a = [1]\n", 2, "a = [1, 2]\n"],
    ["a = [\n    1, # c\n]\n", 2, "a = [\n    1, # c\n    2,\n]\n"],
    ["[[a]]\nx = 1\n\n[b]\n", { x: 2 }, "[[a]]\nx = 1\n\n[[a]]\nx = 2\n\n[b]\n"],
  ])("with the list %j", (before, item, after) => {
    expect(edit(before, append(["a"], item))).toBe(after);
    expect(edit(after, remove(["a", 1]))).toBe(before);
  });
});

const SPREAD = "# x\n[s.x] # mine\na = 1\n\n[other]\nb = 2\n\n[s.x.env]\nK = 1\n\n[s.y]\n";

test("a table is removed wherever its parts are", () => {
  expect(edit(SPREAD, remove(["s", "x"]))).toBe("# x\n# mine\n\n[other]\nb = 2\n\n[s.y]\n");
  expect(edit(SPREAD, remove(["s"]))).toBe("# x\n# mine\n\n[other]\nb = 2\n");
  expect(edit("s.a = 1\nb = 2\ns.c = 3\n\n[s.d]\n", remove(["s"]))).toBe("b = 2\n");
});

test("a replaced table or value keeps its position", () => {
  expect(edit(SPREAD, set(["s", "x"], { z: 1 }), set(["other", "b"], "c"))).toBe(
    '# x\n[s.x] # mine\nz = 1\n\n[other]\nb = "c"\n\n[s.y]\n',
  );
});

test("no text can leave a string or a key", () => {
  expect(edit("", set(['k"]\n'], '"\n[evil]\\\x7f'))).toBe('"k\\"]\\n" = "\\"\\n[evil]\\\\\\u007f"\n');
});

test("dates are strings, and TOML 1.1 is read", () => {
  expect(parse('d = 1979-05-27T07:32:00Z\nt = {\n  e = "\\e",\n}\n')).toEqual({
    d: "1979-05-27T07:32:00Z",
    t: { e: "\x1b" },
  });
  expect(parse("# nothing\n")).toBeUndefined();
});

test.each([
  ["a = 1\nb = \n", [], /^E_PARSE config.toml:2: .*\.$/],
  ["", [set(["a"], { b: null })], /^E_PARSE config.toml: TOML has no null, so give a.b /],
  ["a = { b.c = 1 }\n", [set(["a", "b", "d"], 1)], /^E_PARSE config.toml: palm cannot edit a.b /],
  ["[p.a.b]\n[p]\n", [set(["p", "a", "x"], 1)], /^E_PARSE config.toml: palm cannot edit p.a .*header/],
  ["[[a]]\n", [append(["a"], 1)], /^E_PARSE config.toml: palm cannot edit a .*inline list/],
])("%j is refused with a reason", (text, edits, message) => {
  expect(failure(() => edit(text, ...edits))).toMatch(message);
});
