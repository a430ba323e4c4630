import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { contents, noteText } from "./support/checks";
import { readStored } from "./support/stored";
import { createWorld } from "./support/world";

// scripts/record-journal.mjs made it, with a palm that did not yet record how far a run had come.
const { before, killed, journal } = JSON.parse(readStored("journal-1", "killed.json"));
const sha256 = (text) => createHash("sha256").update(text).digest("hex");

async function recover(edits) {
  const { root, project, folder } = createWorld({ projectName: "project" });
  // Its paths are absolute, and its checksum covers them.
  const text = journal.journal.split("\n")[1].replaceAll("{root}", root);
  folder(`home/.palm/state/scopes/${sha256(project.path).slice(0, 16)}/journal`).write({
    ...journal,
    journal: `sha256:${sha256(`2\n${text}`)}\n${text}`,
  });
  const result = await project.write({ ...killed, ...edits }).ok("install", "--json");
  return { project, note: noteText(result, { code: "recovered" }) };
}

const MINE = { "palm.yaml": `# Mine\n${before["palm.yaml"]}` };

test.each([
  ["nothing was edited since", {}, {}],
  [
    "the file that it was still writing was edited",
    MINE,
    { [`.palm-${sha256("palm.yaml").slice(0, 16)}.tmp`]: "" },
  ],
])("a run of an earlier palm that was killed is undone when %s", async (_, edits, unfinished) => {
  const { project, note } = await recover({ ...edits, ...unfinished });

  expect(note).toContain("Undid a run");
  expect(project.snapshot()).toEqual({ ...before, ...edits });
});

test("an edit to the file that it would have written next stays, and the rest comes to agree with it", async () => {
  const { project } = await recover(MINE);

  expect(contents(project)).toEqual(contents({ snapshot: () => before }));
  expect(project.read("palm.yaml")).toBe(MINE["palm.yaml"]);
  await project.ok("check", "--strict");
});

test("it is finished when an edit builds on what it wrote", async () => {
  const { project, note } = await recover({ "AGENTS.md": `More.\n${killed["AGENTS.md"]}` });

  expect(note).toContain("Finished a run");
  await project.ok("check");
  await project.ok("remove", "style");
  expect(project.read("AGENTS.md")).toBe("More.\nMy text.\n");
});
