import { expect, test } from "vitest";
import { judge } from "../../src/plan/judge";

// Each state is a content. `x` marks an executable file, and NONE stands for no file or no claim.
const NONE = undefined;
const claim = (state, { adopted, ...more } = {}) =>
  state && {
    locked: { type: "file", hash: state.split(" ")[0], executable: / x$/.test(state), adopted },
    state,
    ...more,
  };

const verdictOf = (wanted, last, disk, lastIs) =>
  judge({
    wanted: claim(wanted),
    last: claim(last, lastIs),
    onDisk: ({ state }) => (disk === NONE ? "missing" : disk === state ? "intact" : "changed"),
  });

test.each([
  ["a new output", "new", NONE, NONE, "write"],
  ["a hand-written file that equals the render", "new", NONE, "new", "adopt"],
  ["a hand-written file that differs", "new", NONE, "mine", "conflict"],
  ["an intact output", "old", "old", "old", "none"],
  ["a deleted output", "old", "old", NONE, "write"],
  ["an edited output that needs no write", "old", "old", "mine", "keep"],
  ["a new version", "new", "old", "old", "write"],
  ["a new version of a deleted output", "new", "old", NONE, "write"],
  ["a new version of an edited output", "new", "old", "mine", "conflict"],
  ["a new version that is already there", "new", "old", "new", "none"],
  ["a new executable bit", "old x", "old", "old", "write"],
  ["a new executable bit on an edited output", "old x", "old", "mine", "conflict"],
  ["an unwanted output", NONE, "old", "old", "delete"],
  ["an unwanted output that was edited", NONE, "old", "mine", "conflict"],
  ["an unwanted output that is gone", NONE, "old", NONE, "none"],
  ["a file that palm has nothing to do with", NONE, NONE, "mine", "none"],
])("%s (wanted %s, last written %s, on disk %s): %s", (_, wanted, last, disk, verdict) => {
  expect(verdictOf(wanted, last, disk)).toBe(verdict);
});

test.each([
  ["stays adopted", "old", "old", "adopt"],
  ["is kept when it is edited", "old", "mine", "keep"],
  ["is written once it is gone", "old", NONE, "write"],
  ["is not replaced by a new version", "new", "old", "conflict"],
  ["is left on removal", NONE, "old", "leave"],
  ["is left on removal after an edit", NONE, "mine", "leave"],
  ["needs no removal once it is gone", NONE, NONE, "none"],
])("an adopted file %s", (_, wanted, disk, verdict) => {
  expect(verdictOf(wanted, "old", disk, { adopted: true })).toBe(verdict);
});

test("a handler of the user's that names a script which goes is a conflict, though it is unchanged", () => {
  expect(verdictOf(NONE, "old", "old", { isUsers: true })).toBe("conflict");
});

// A hook's command is its identity, so after an edit the wanted one is missing while the last one has changed.
test.each([
  ["old", "keep"],
  ["new", "conflict"],
])("a hook whose command was edited is not added again, when the %s one is wanted: %s", (state, verdict) => {
  const last = claim("old", { hookScripts: { paths: [".palm/assets/kit/gate"], ids: new Set() } });
  const onDisk = (which) => (which === last ? "changed" : "missing");
  expect(judge({ wanted: claim(state), last, onDisk })).toBe(verdict);
});
