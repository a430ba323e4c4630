import {
  foldersAbove,
  isSafeName,
  isSafePath,
  isWithin,
  matchesGlob,
  portableName,
  resolvePath,
} from "@palm/core/internal";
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

test.each([
  ["*.md", ["a.md", ".md", "a.md.md", "語😀.md"], ["a.mdc", "a/b.md", "amd", "A.MD"]],
  ["a*b*c", ["abc", "abcbc", "a-b-b-c"], ["ab", "acb", "abcd", "a/b/c"]],
  ["a/*/c", ["a/b/c"], ["a/c", "a/b/b/c"]],
  ["a/**/c", ["a/c", "a/b/c", "a/c/b/c"], ["a/bc", "a/c/d", "b/a/c"]],
  ["**/*.md", ["a.md", "a/b/c.md", "/a/b.md", "./a.md", "../a/../b.md", "a\nb/c.md"], ["a.md/b"]],
  ["a/**", ["a", "a/b/c"], ["ab"]],
  ["a**c", ["ac", "abc"], ["a/c"]],
  ["[a].?+", ["[a].?+"], ["a.b", "[a]x?+"]],
  ["", [""], ["a"]],
])("the glob %j fits %j and not %j", (glob, fitting, others) => {
  expect([...fitting, ...others].filter((path) => matchesGlob(path, glob))).toEqual(fitting);
});

test("an adapter's glob gives an answer for a long path that nearly fits", () => {
  expect(matchesGlob(`${"hooks".repeat(50)}/`.repeat(16), "**/*hooks*.json")).toBe(false);
  expect(matchesGlob("skills/".repeat(600), "**/skills/**/SKILL.md")).toBe(false);
});
