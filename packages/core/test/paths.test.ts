import { foldersAbove, isSafeName, isSafePath, isWithin, portableName, resolvePath } from "@palm/core";
import { expect, test } from "vitest";

test.each(["a", "a b/c.md", ".github/agents/a.md", ".gitignore", "a..b", "語/é.md"])(
  "%j is a safe path",
  (path) => {
    expect(isSafePath(path)).toBe(true);
  },
);

test.each([
  ...["", "/a", "a//b", "a/", ".", "..", "a/../b", "a/.. /b", "a\\b", "C:a", "a\nb", "a\0b"],
  ...[".git", "a/.git/config", ".GIT/config", ".git./config", "git~1/config", ".g\u200cit/a", ".git::$INDEX"],
])("%j is no safe path", (path) => {
  expect(isSafePath(path)).toBe(false);
});

test.each([
  ["a/b", "../c", "a/c"],
  ["a", "./b//c/", "a/b/c"],
  ["a", "..", ""],
  ["a", "../../a", undefined],
  ["a", "/b", undefined],
  ["a", "C:\\b", undefined],
])("from %j, %j leads to %j", (folder, reference, path) => {
  expect(resolvePath(folder, reference)).toBe(path);
});

test("a folder holds itself and what is below it, but no sibling that starts alike", () => {
  expect(["a", "a/b", "ab", "b/a"].filter((path) => isWithin(path, "a"))).toEqual(["a", "a/b"]);
  expect(isWithin("a", "")).toBe(true);
});

test("the folders above a path run from its parent to the root", () => {
  expect(foldersAbove("a/b/c.md")).toEqual(["a/b", "a", ""]);
});

test("a name is safe when it is one plain file name on every system", () => {
  const safe = ["tdd", "CSharpExpert", "chart.js", "net-4.8_expert", "console"];
  const unsafe = ["", "..", ".a", "-a", "a/b", "a b", "a:b", "a.", "NUL", "com1.md", "a\n"];
  expect([...safe, ...unsafe].filter(isSafeName)).toEqual(safe);
});

test.each([
  ["F#/.NET Helper", "f-sharp-net-helper"],
  ["C++ Expert", "cpp-expert"],
  ["acme:Café_menu", "acme-cafe-menu"],
  [`${"a".repeat(63)} b`, "a".repeat(63)],
])("%j has the portable name %j", (name, portable) => {
  expect(portableName(name)).toBe(portable);
});
