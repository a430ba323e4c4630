import { hashOf, openShared } from "@palm/merge";
import fc from "fast-check";
import { expect, test } from "vitest";

const container = { format: "markdown", at: [], holds: "blocks" };
const open = (text) => openShared(text, "markdown", "AGENTS.md");
const put = (text, key, value) => open(text).edit({ put: [{ container, key, value }], take: [] }).text;
const take = (text, id) => open(text).edit({ put: [], take: [{ container, id }] });
const block = (id, text) => `<!-- palm:begin ${id} -->\n${text}\n<!-- palm:end ${id} -->`;

const userText = fc.string({
  unit: fc.constantFrom("# Ours", "- é", "<!-- note -->", " ", "\n", "\n\n", "\r\n"),
  maxLength: 8,
});

test("adding blocks and removing them in any order gives back the same bytes", () => {
  const ids = ["a", "b", "c"];
  const order = fc.shuffledSubarray(ids, { minLength: 3 });
  const property = fc.property(fc.constantFrom("", "\uFEFF"), userText, order, (bom, text, removals) => {
    const filled = ids.reduce((file, id) => put(file, id, `Rule\n\n$& ${id}`), bom + text);
    expect(open(filled).entries(container)).toMatchObject(
      ids.map((id) => ({ id, value: `Rule\n\n$& ${id}` })),
    );
    expect(removals.reduce((file, id) => take(file, id).text, filled)).toBe(bom + text);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a block is appended after a blank line, with the file's own line ends", () => {
  const expected = `Ours\n\n${block("a", "One\nTwo")}\n`.replaceAll("\n", "\r\n");
  expect(put("Ours\r\n", "a", "One\nTwo")).toBe(expected);
});

test("a block that the user moved is replaced where it stands", () => {
  expect(put(`Top\n${block("a", "Old")}\nEnd`, "a", "New")).toBe(`Top\n${block("a", "New")}\nEnd`);
});

test.each([
  [`Top\n\n${block("a", "Rule")}\n\nEnd\n`, "Top\n\nEnd\n"],
  [`Top\n${block("a", "Rule")}\nEnd\n`, "Top\nEnd\n"],
  [`${block("a", "Rule")}\n\nEnd\n`, "End\n"],
])("removing the block from %j keeps the text around it", (text, rest) => {
  expect(take(text, "a")).toMatchObject({ text: rest, isHollow: false });
});

test("a file that held only the block is hollow without it", () => {
  expect(take(put("", "a", "Rule"), "a")).toMatchObject({ text: "", isHollow: true });
});

test("CRLF and a formatter's blank lines are no edit, and a changed word is one", () => {
  const hashIn = (text) => open(text).find({ container, id: "a" }).hash;
  const written = hashOf({ container, value: "One\nTwo" });
  expect(hashIn(block("a", "\nOne\nTwo\n").replaceAll("\n", "\r\n"))).toBe(written);
  expect(hashIn(block("a", "One\nToo"))).not.toBe(written);
});

test.each([
  ["no end", "Top\n<!-- palm:begin a -->\nRule\n"],
  ["no beginning", "Top\n<!-- palm:end a -->\n"],
  ["the end of another", "Top\n<!-- palm:begin a -->\n<!-- palm:end b -->\n"],
  ["another inside it", `Top\n${block("a", block("b", "Rule"))}`],
])("a block with %s is refused with its line", (_, text) => {
  expect(() => open(text)).toThrow(
    expect.objectContaining({ code: "E_PARSE", message: expect.stringContaining("AGENTS.md:2:") }),
  );
});
