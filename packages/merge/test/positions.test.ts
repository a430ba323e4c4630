import { expect, test } from "vitest";
import { applyToggle, identityOf, openShared, undoToggles } from "../src";

const container = { format: "json", at: ["hooks", "Stop"], holds: "groups", isPositional: true };
const group = (names) => ({ hooks: [...names].map((command) => ({ command })) });
/** One word for each group, one letter for each of its handlers, and `_` for an empty group. */
const fileOf = (words) =>
  JSON.stringify({ hooks: { Stop: words.split(" ").map((word) => group(word.replace("_", ""))) } }, null, 2);
const idOf = (name) => identityOf({ container, value: group(name) });

test.each([
  ["a b", { take: "a" }, "_ b"],
  ["a b", { take: "b" }, "a"],
  ["a _ b", { take: "b" }, "a"],
  ["a b c", { take: "ab" }, "_ _ c"],
  ["ab c", { take: "ab" }, "_ c"],
  ["ab c", { take: "b" }, "a c"],
  ["a b", { take: "a", put: "c" }, "c b"],
  ["_ b", { put: "cd" }, "c b d"],
  ["a", { take: "a", put: "b" }, "b"],
])(
  "in %j, after %j every group that stays has its position: %j",
  (before, { take = "", put = "" }, after) => {
    const { text } = openShared(fileOf(before), "json", "hooks.json").edit({
      put: [...put].map((name) => ({ container, value: group(name) })),
      take: [...take].map((name) => ({ container, id: idOf(name) })),
    });
    expect(JSON.parse(text)).toEqual(JSON.parse(fileOf(after)));
  },
);

test("a list of nothing but empty groups goes with its last hook", () => {
  const edited = openShared(fileOf("_ a"), "json", "hooks.json").edit({
    put: [],
    take: [{ container, id: idOf("a") }],
  });
  expect(edited.isHollow).toBe(true);
});

test("a hook that is switched off holds its position, and comes back to it", () => {
  const { text, toggled } = applyToggle(
    fileOf("a b"),
    { op: "take", container, id: idOf("a") },
    "hooks.json",
  );
  expect(JSON.parse(text)).toMatchObject(JSON.parse(fileOf("_ b")));
  expect(undoToggles(text, [toggled], { file: "hooks.json", isUndone: () => true }).text).toBe(fileOf("a b"));
});
