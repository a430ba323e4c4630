import { EMPTY_MANIFEST, readManifest, withEntries, withSource, writeManifest } from "@palm/manifest";
import { expect, test } from "vitest";
import { parse } from "yaml";

const read = (text) => readManifest(text, { file: "palm.yaml", targetIds: ["claude", "codex"] });
const edit = (text, change) => writeManifest(text, read(text), change(read(text)), "palm.yaml");
const editSource = (text, change) =>
  edit(text, (manifest) => withSource(manifest, change(manifest.sources[0])));
const add = (text, entry) => editSource(text, (source) => withEntries(source, [entry]));
const drop = (text, name) =>
  editSource(text, (source) => ({
    ...source,
    entries: source.entries.filter((entry) => entry.name !== name),
  }));

const TEXT = `# Our setup
sources:
    acme/kit:
        ref: 1.10   # until the rewrite
        skills:
            # Everyone uses this one.
            - tdd
            - name: triage # from support
              as: sort
        agents: [ 'reviewer' ]

targets: [claude]   # more later
`;

test("a new entry joins its list in that list's style, and nothing else changes", () => {
  expect(add(TEXT, { kind: "skill", name: "plan" })).toBe(
    TEXT.replace("skills:\n", "skills:\n            - plan\n"),
  );
  expect(add(TEXT, { kind: "skill", name: "verify" })).toBe(
    TEXT.replace("as: sort\n", "as: sort\n            - verify\n"),
  );
  expect(add(TEXT, { kind: "agent", name: "plan" })).toBe(TEXT.replace("'reviewer' ]", "'reviewer', plan ]"));
});

test("a changed value keeps the comments around it", () => {
  expect(editSource(TEXT, (source) => ({ ...source, ref: "^2.0" }))).toBe(TEXT.replace("1.10", "^2.0"));
  expect(add(TEXT, { kind: "skill", name: "triage", as: "rank" })).toBe(TEXT.replace("sort", "rank"));
});

test("removing two entries at once leaves the one between them", () => {
  const text = "targets: [claude]\nsources:\n  a/b:\n    skills: [x, y, z] # ours\n";
  expect(editSource(text, (source) => ({ ...source, entries: [source.entries[1]] }))).toBe(
    text.replace("x, y, z", "y"),
  );
});

const LAYOUTS = [
  ["comments", TEXT],
  ["CRLF", TEXT.replaceAll("\n", "\r\n")],
  ["a byte order mark and no final line end", `\uFEFF${TEXT.trimEnd()}`],
  ["flow style", "{ targets: [claude], sources: { acme/kit: { skills: [tdd] } } }\n"],
];

test.each(LAYOUTS)("adding then removing an entry restores a file with %s", (_, text) => {
  for (const kind of ["skill", "agent", "instruction"]) {
    const entry = { kind, name: "new", targets: ["claude"] };
    const added = add(text, entry);

    expect(read(added).sources[0].entries).toContainEqual(entry);
    expect(drop(added, "new")).toBe(text);
  }
});

test.each([...LAYOUTS, ["no sources", "targets: [claude] # ours\n"]])(
  "adding then removing a source restores a file with %s",
  (_, text) => {
    const source = { name: "./kit", entries: [{ kind: "skill", name: "a" }] };
    const added = edit(text, (manifest) => withSource(manifest, source));

    expect(read(added).sources.find(({ name }) => name === source.name)).toEqual(source);
    expect(edit(added, (manifest) => withSource(manifest, { ...source, entries: [] }))).toBe(text);
  },
);

test("a new file keeps names and refs that look like other values as text, for any YAML reader", () => {
  const entries = ["null", "007"].map((name) => ({ kind: "skill", name }));
  const manifest = { targets: ["codex"], sources: [{ name: "acme/kit", ref: "1.10", entries }] };

  expect(parse(writeManifest("", EMPTY_MANIFEST, manifest, "palm.yaml"))).toEqual({
    targets: ["codex"],
    sources: { "acme/kit": { ref: "1.10", skills: ["007", "null"] } },
  });
});
