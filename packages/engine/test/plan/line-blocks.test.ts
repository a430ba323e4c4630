import { expect, test } from "vitest";
import { withBlock } from "../../src/plan/line-blocks";
import { GENERATED } from "../../src/plan/tool-files";

const withGeneratedBlock = (text, paths) =>
  withBlock(
    text,
    GENERATED,
    paths.map((path) => `${path} linguist-generated`),
    ["/a.md linguist-generated", "/b.md linguist-generated"],
  );
const LAST = { title: "Other lines.", place: "last" };

test.each([
  undefined,
  "",
  "\n",
  "* text=auto",
  "* text=auto\r\n\r\n",
  "\uFEFF",
  "\uFEFF*.png binary\n",
  "/dist/** linguist-generated\n",
])("a block that comes, changes and goes leaves %j as it was", (text) => {
  const added = withGeneratedBlock(text, ["/a.md"]);
  expect(added).toMatch(/^\/a\.md linguist-generated\r?$/m);
  expect(withGeneratedBlock(withGeneratedBlock(added, ["/b.md"]), [])).toBe(text);

  const both = withGeneratedBlock(withBlock(text, LAST, ["own 1"]), ["/a.md"]);
  expect(both).toMatch(/\nown 1\r?\n# palm:end.*\r?\n$/);
  expect(
    withGeneratedBlock(withBlock(withBlock(both, LAST, ["own 2"], ["own 1"]), LAST, [], ["own 2"]), []),
  ).toBe(text);
});

test("a checkout with CRLF needs no change", () => {
  const text = withGeneratedBlock("* text=auto\n", ["/a.md"]).replaceAll("\n", "\r\n");
  expect(withGeneratedBlock(text, ["/a.md"])).toBe(text);
});

test("a block stays where the user moved it, and a line of theirs inside it is kept", () => {
  const block = withGeneratedBlock(undefined, ["/a.md"]);
  const edited = `* text=auto\n${block.replace("/a.md", "/gen.ts linguist-generated\n/a.md")}`;
  expect(withGeneratedBlock(edited, ["/a.md"])).toBe(`* text=auto\n${block}/gen.ts linguist-generated\n`);
});

test("two blocks, or conflict markers in one, become one block", () => {
  const [a, b, both] = [["/a.md"], ["/b.md"], ["/a.md", "/b.md"]].map((one) =>
    withGeneratedBlock(undefined, one),
  );
  const marked = both
    .replace(/\/a\.md.*\n/, "<<<<<<< HEAD\n$&=======\n")
    .replace(/\/b\.md.*\n/, "$&>>>>>>> other\n");
  for (const merged of [a + b, marked]) expect(withGeneratedBlock(merged, ["/a.md", "/b.md"])).toBe(both);
});

test("the end that a union merge leaves of a second block goes, with palm's lines before it", () => {
  const merged = `${withGeneratedBlock(undefined, ["/a.md"])}ours\n/b.md linguist-generated\n# palm:end\ntheirs\n`;
  expect(withGeneratedBlock(merged, ["/a.md"])).toBe(
    `${withGeneratedBlock(undefined, ["/a.md"])}ours\ntheirs\n`,
  );
});
