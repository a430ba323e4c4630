import { readManifest } from "@palm/manifest";
import { expect, test } from "vitest";

const read = (text) => readManifest(text, { file: "palm.yaml", targetIds: ["claude", "codex"] });
const withSource = (...lines) =>
  ["targets: [claude]", "sources:", "  acme/kit:", ...lines.map((line) => `    ${line}`), ""].join("\n");

test("reads sources, and entries as names or maps", () => {
  const manifest = read(`targets: [claude, codex]
sources:
  acme:
    url: https://example.com/kit.git
    ref: ^1.1
    root: ./kit/
    layout: { agents: [people/*.md] }
    skills: [tdd, { name: triage, as: acme-triage }]
    instructions: [{ name: sql, targets: [claude], at: packages/db }]
  ./local:
    agents:
      - reviewer
`);
  expect(manifest).toEqual({
    targets: ["claude", "codex"],
    sources: [
      {
        name: "acme",
        url: "https://example.com/kit.git",
        ref: "^1.1",
        root: "kit",
        layout: { agents: ["people/*.md"] },
        entries: [
          { kind: "skill", name: "tdd" },
          { kind: "skill", name: "triage", as: "acme-triage" },
          { kind: "instruction", name: "sql", targets: ["claude"], at: "packages/db" },
        ],
      },
      { name: "./local", entries: [{ kind: "agent", name: "reviewer" }] },
    ],
  });
});

test.each(["1.10", "1234e56", "0755123", "true"])("reads the ref %s as text", (ref) => {
  expect(read(withSource(`ref: ${ref}`)).sources[0].ref).toBe(ref);
});

test("a key whose last item was deleted is empty", () => {
  expect(read(withSource("skills:")).sources).toEqual([{ name: "acme/kit", entries: [] }]);
  expect(read("targets: [claude]\nsources:\n").sources).toEqual([]);
});

test.each([
  ["a misspelt top key", "# Ours\ntarget: [claude]\n", /^palm\.yaml:2: .*"target".*"targets"/],
  ["a misspelt list", withSource("ref: main", "skils: [a]"), /^palm\.yaml:5: .*"skils".*"skills"/],
  ["a misspelt entry key", withSource("skills:", "  - a", "  - nmae: b"), /^palm\.yaml:6: .*"nmae".*"name"/],
  ["a misspelt target", "targets:\n  - claude\n  - codx\n", /^palm\.yaml:3: .*"codx".*"codex"/],
  ["no targets", "sources: {}\n", /^palm\.yaml:1: "targets" is missing/],
  ["a name in place of a list", withSource("skills: a"), /^palm\.yaml:4: "skills" must be a list/],
  ["a root above the source", withSource("root: ../a"), /^palm\.yaml:4: "root"/],
  ["a new name that is a path", withSource("skills: [{ name: a, as: ../b }]"), /^palm\.yaml:4: "as"/],
  ["a place inside .git", withSource("instructions: [{ name: a, at: .git }]"), /^palm\.yaml:4: "at"/],
  ["a key given twice", withSource("ref: a", "ref: b"), /^palm\.yaml:5: /],
  ["a tab", "targets: [claude]\nsources:\n\ta/b: {}\n", /^palm\.yaml:3: /],
])("%s is refused with its line", (_, text, message) => {
  expect(() => read(text)).toThrow(message);
  expect(() => read(text)).toThrow(expect.objectContaining({ code: "E_PARSE" }));
});

test.each(['targets: ["claude"]# mine\n', "targets: [\nclaude,\n]\n"])(
  "%j is refused at once, since it could not be edited",
  (text) => {
    expect(() => readManifest(text, { file: "palm.yaml", targetIds: ["claude"] })).toThrow(/^palm.yaml:\d/);
  },
);
