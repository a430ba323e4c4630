import fc from "fast-check";
import { expect, test } from "vitest";
import { append, documents, failure, remove, set } from "./helpers";

const { parse, edit } = documents("lines");

test("lines read as strings, without comments and blanks", () => {
  expect(parse("\uFEFF# c\r\na b \r\n\r\n  # d\r\nc#d")).toEqual(["a b", "c#d"]);
  expect(parse("")).toBeUndefined();
  expect(parse("# c\n\n")).toBeUndefined();
});

test.each([
  ["", "new\n"],
  ["a", "a\nnew"],
  ["# c", "# c\nnew"],
  ["\uFEFFa\r\n\r\n# c\r\n", "\uFEFFa\r\n\r\n# c\r\nnew\r\n"],
])("a string goes last in %j", (before, after) => {
  expect(edit(before, append([], "new"))).toBe(after);
});

test("a line is removed or replaced where it stands", () => {
  expect(edit("a\n# c\n  b \nc", remove([0]), set([1], "$&"))).toBe("# c\n  $& \nc");
});

test.each(["", " a", "# a", "a\nb", 1])("%j cannot be a line", (value) => {
  expect(failure(() => edit("x\n", append([], value)))).toMatch(/^E_PARSE config.lines: .*one line/);
});

test("appending and removing in any order restores every byte", () => {
  const parts = fc.array(fc.constantFrom("a", "# c", " ", "\n", "\r\n"), { maxLength: 8 });
  const order = fc.shuffledSubarray(["x", "y", "z"], { minLength: 1 });
  const property = fc.property(fc.constantFrom("", "\uFEFF"), parts, order, (bom, pieces, removals) => {
    const text = bom + pieces.join("");
    const added = removals.toSorted();
    const filled = added.reduce((rest, item) => edit(rest, append([], item)), text);
    expect(parse(filled)).toEqual([...(parse(text) ?? []), ...added]);
    expect(removals.reduce((rest, item) => edit(rest, remove([parse(rest).indexOf(item)])), filled)).toBe(
      text,
    );
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
