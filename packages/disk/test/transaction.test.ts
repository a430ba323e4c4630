import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { attempt, encode } from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { commit, realFileSystem, recover, StalePlan } from "@palm/disk/internal";
import { expect, test } from "vitest";
import { createProject, faultyFileSystem } from "./support";

const FILES = {
  "config.json": ["old", 0o600],
  "run.sh": ["same", 0o644],
  "gone/a.sh": ["a", 0o755],
  "was-file": "file",
  "was-folder/b.md": "b",
};

/** Every kind of change: replace, change a mode, delete, swap a file and a folder both ways, create. */
function transactionFor({ at }) {
  const change = (path, before, after, executable) => ({
    path: at(path),
    expect: before && sha256(before),
    content: after && { bytes: encode(after), executable, isPrivate: true },
  });
  const changes = [
    { ...change("config.json", "old", "new"), backupAs: "config.json" },
    change("run.sh", "same", "same", true),
    change("gone/a.sh", "a", undefined),
    change("was-file", "file", undefined),
    change("was-folder/b.md", "b", undefined),
    change("was-file/c.md", undefined, "c"),
    change("was-folder", undefined, "now a file"),
    change("new/deep/d.sh", undefined, "d", true),
  ];
  return { changes, prune: [at("gone")] };
}

const AFTER = {
  "config.json": ["new", 0o600],
  "run.sh": ["same", 0o755],
  "was-file": "folder",
  "was-file/c.md": ["c", 0o600],
  "was-folder": ["now a file", 0o600],
  new: "folder",
  "new/deep": "folder",
  "new/deep/d.sh": ["d", 0o700],
};

function run(fails) {
  const project = createProject(FILES);
  const before = project.snapshot();
  const files = faultyFileSystem(fails);
  const result = attempt(() => commit(transactionFor(project), project.state, files));
  return { ...project, before, result, calls: files.calls };
}

/** The numbers of the operations up to the one that closes the journal, and of those that only tidy up. */
function operations() {
  const { calls } = run(() => false);
  const closing = calls.findIndex(({ name, path }) => name === "removeFile" && path.endsWith("journal"));
  const numbers = [...calls.keys()];
  expect(closing).toBeGreaterThan(8);
  const last = calls.findLastIndex(({ name }) => name === "rename");
  return { last, undoable: numbers.slice(0, closing + 1), tidying: numbers.slice(closing + 1) };
}

/** A run that stops for good at an operation, with no rollback, as a killed one does. */
const killedAt = (first) => run((number) => number >= first);

test("applies every change, saves the backup, and leaves nothing to recover", () => {
  const { snapshot, result, state } = run(() => false);

  expect(snapshot()).toEqual(AFTER);
  expect(readFileSync(join(result.backup, "config.json"), "utf8")).toBe("old");
  expect(readdirSync(state.journal)).toEqual([]);
  expect(recover(state)).toBeUndefined();
});

test("rolls back whichever operation fails", () => {
  for (const failing of operations().undoable) {
    const { snapshot, before, result, state } = run((number) => number === failing);

    expect(result).toMatchObject({ code: "E_IO", message: expect.stringContaining("the disk is full") });
    expect(snapshot(), `operation ${failing}`).toEqual(before);
    expect(recover(state)).toBeUndefined();
  }
});

test("the next run undoes a run that was killed at any operation, unless it had made all its changes", () => {
  const { undoable, last } = operations();
  for (const first of undoable) {
    const { snapshot, before, state } = killedAt(first);
    recover(state);

    expect(snapshot(), `operation ${first}`).toEqual(first > last ? AFTER : before);
  }
});

test("a run that was killed while tidying up stands", () => {
  const { snapshot, state } = killedAt(operations().tidying[0]);

  expect(recover(state)).toBeUndefined();
  expect(snapshot()).toEqual(AFTER);
  expect(readdirSync(state.journal)).toEqual([]);
});

test("a recovery that is itself killed at any operation is finished by the next", () => {
  const { last } = operations();
  for (let first = 0, isDone = false; !isDone; first++) {
    const { snapshot, before, state } = killedAt(last);
    const files = faultyFileSystem((number) => number >= first);
    attempt(() => recover(state, files));
    isDone = files.calls.length <= first;
    recover(state);

    expect(snapshot(), `operation ${first}`).toEqual(before);
  }
});

test("an edit after a kill at any operation stays, and the run is finished exactly if it had written that file", () => {
  const { calls } = run(() => false);
  // The backup's rename comes after the journal's, and before this one.
  const rename = [...calls.keys()].filter((number) => calls[number].name === "rename")[2];
  for (const first of operations().undoable) {
    const { at, snapshot, before, state } = killedAt(first);
    // Neither version has a word in common with the edit.
    writeFileSync(at("config.json"), "mine");
    recover(state);

    const expected = { ...(first > rename ? AFTER : before), "config.json": ["mine", 0o600] };
    expect(snapshot(), `operation ${first}`).toEqual(expected);
  }
});

test("an undo leaves what the user added to a new folder after the kill", () => {
  const { at, snapshot, before, state } = killedAt(operations().last);
  writeFileSync(at("new/mine.md"), "mine", { mode: 0o600 });

  expect(recover(state)).toEqual({ outcome: "undone" });
  expect(snapshot()).toEqual({ ...before, new: "folder", "new/mine.md": ["mine", 0o600] });
});

test("recovery ends even when the user has put files where a deleted file was", () => {
  const { at, snapshot, state } = killedAt(operations().last);
  writeFileSync(at("was-file/mine.md"), "mine", { mode: 0o600 });

  expect(recover(state)).toEqual({ outcome: "undone" });
  expect(snapshot()).toMatchObject({ "was-file/mine.md": ["mine", 0o600], "config.json": ["old", 0o600] });
});

test("a file that changed after the plan stops the run before it writes", () => {
  const project = createProject({ ...FILES, "was-folder/b.md": "theirs" });
  const before = project.snapshot();

  expect(() => commit(transactionFor(project), project.state)).toThrow(StalePlan);
  expect(project.snapshot()).toEqual(before);
});

test("a file that another program changes during the run is kept, and the rest is rolled back", () => {
  const project = createProject(FILES);
  const before = project.snapshot();
  const rename = (from, to) => {
    realFileSystem.rename(from, to);
    if (to === project.at("run.sh")) writeFileSync(project.at("was-folder/b.md"), "theirs");
  };

  expect(() => commit(transactionFor(project), project.state, { ...realFileSystem, rename })).toThrow(
    StalePlan,
  );
  expect(project.snapshot()).toEqual({ ...before, "was-folder/b.md": ["theirs", 0o644] });
});

test("a killed run of many megabytes is undone byte for byte", () => {
  const texts = Object.fromEntries(
    ["a", "b", "c", "d"].map((name, index) => [name, name.repeat((4 - index) << 20)]),
  );
  const { at, state, snapshot } = createProject(texts);
  const before = snapshot();
  const changes = Object.entries(texts).map(([name, text]) => ({
    path: at(name),
    expect: sha256(text),
    content: undefined,
  }));
  const files = faultyFileSystem(() => !existsSync(at("c")));
  attempt(() => commit({ changes, prune: [] }, state, files));
  expect(Object.keys(snapshot())).toEqual(["d"]);

  recover(state);
  expect(snapshot()).toEqual(before);
});
