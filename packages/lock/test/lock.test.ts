import { attempt, sortBy } from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { EMPTY_LOCK, NewerLock, readLock, writeLock } from "@palm/lock";
import { expect, test } from "vitest";

const read = (text) => readLock(text, "palm.lock.yaml");

const file = (path, more) => ({
  type: "file",
  path,
  hash: sha256(path),
  executable: false,
  adopted: false,
  ...more,
});
const copies = (folders, name, more) =>
  folders.map((folder) => file(`${folder}/${name}`, { folder, hash: sha256(name), ...more }));
const fragment = (path, at, id) => ({ type: "fragment", path, at, id, hash: sha256(id) });
const entry = (kind, name, more) => ({
  kind,
  name,
  source: "acme/kit",
  path: `${kind}s/${name}`,
  targets: ["claude", "codex"],
  inputs: sha256(name),
  renderer: 1,
  ...more,
});

const FOLDERS = [".agents/skills/tdd", ".claude/skills/tdd"];

// Several values here would turn into a number, a boolean or a prototype if they were written carelessly.
const LOCK = {
  sources: new Map([
    ["acme/kit", { url: "https://example.com/kit", ref: "1.10", tag: "v1.10.0", commit: "1".repeat(40) }],
    ["Zeta", { url: "git@example.com:zeta.git", ref: "true", commit: "a".repeat(64) }],
  ]),
  entries: [
    entry("agent", "007", { from: "team/bond", outputs: [file(".claude/agents/007.md", { adopted: true })] }),
    entry("instruction", "sql", {
      at: "db",
      activation: "glob",
      outputs: [
        fragment("db/AGENTS.md", "", "instruction:sql"),
        { ...fragment("opencode.json", "/instructions", "1234e56789012345"), adopted: true },
      ],
    }),
    entry("skill", "tdd", {
      oversized: true,
      switches: ["SOME_VARIABLE"],
      outputs: [
        ...["SKILL.md", "10", "9", "__proto__", "a: b #c.md"].flatMap((name) => copies(FOLDERS, name)),
        ...copies(FOLDERS, "run.sh", { executable: true }),
        ...copies(FOLDERS.slice(0, 1), "agents/openai.yaml"),
      ],
    }),
  ],
  shared: new Map([
    ["db/AGENTS.md", { created: true }],
    ["opencode.json", { keep: ["/instructions", "/mcp"], nulls: { "/instructions": " ~", "/mcp": "" } }],
  ]),
};

const withOutputs = (lock, change) => ({
  ...lock,
  entries: lock.entries.map((item) => ({ ...item, outputs: change(item.outputs) })),
});
const sorted = (lock) => withOutputs(lock, (outputs) => sortBy(outputs, ({ path }) => path));

test.each([
  ["full", LOCK],
  ["empty", EMPTY_LOCK],
])("a %s lock reads back as it was, and is written again with the same bytes", (_, lock) => {
  const text = writeLock(lock);

  expect(sorted(read(text))).toEqual(sorted(lock));
  expect(writeLock(read(text))).toBe(text);
});

test("the order in which things were installed does not change the bytes", () => {
  const reversed = {
    sources: new Map([...LOCK.sources].reverse()),
    entries: withOutputs(LOCK, (outputs) => outputs.toReversed()).entries.reverse(),
    shared: new Map([...LOCK.shared].reverse()),
  };
  expect(writeLock(reversed)).toBe(writeLock(LOCK));
});

test("names are sorted by code unit, which no locale changes", () => {
  expect([...read(writeLock(LOCK)).sources.keys()]).toEqual(["Zeta", "acme/kit"]);
});

test("a file that several folders get is stated once", () => {
  expect(writeLock(LOCK).match(new RegExp(sha256("SKILL.md"), "g"))).toHaveLength(1);
});

test("a CRLF checkout reads the same", () => {
  expect(read(writeLock(LOCK).replaceAll("\n", "\r\n"))).toEqual(read(writeLock(LOCK)));
});

test.each([
  ["a name that is a path", "name: tdd", "name: ../tdd", "entries.2.name"],
  ["a folder above the project", "at: db", "at: ../db", "entries.1.at"],
  ["a commit that is an option", "a".repeat(64), "--upload-pack=x", "commit"],
  ["a short hash", sha256("sql"), "sha256:abc", "entries.1.inputs"],
  ["a file without its hash", sha256("SKILL.md"), "executable", "Each file needs its hash"],
  ["a misspelt key", "inputs:", "imputs:", "entries.0.inputs"],
  ["a list for a kind", "kind: skill", "kind: [skill]", "entries.2.kind"],
  ["its end cut off", /kind: skill.*/s, "kind: sk", "entries.2.kind"],
  ["someone else's keys alone", /.*/s, "packages: {}", "lockfileVersion"],
  ["no version", "lockfileVersion: 1", "", "lockfileVersion"],
])("a lock with %s is refused, and the message says where", (_, good, bad, where) => {
  const error = attempt(() => read(writeLock(LOCK).replace(good, bad)));

  expect(error).toMatchObject({ code: "E_PARSE", message: expect.stringContaining(where) });
  expect(error).not.toBeInstanceOf(NewerLock);
});

const EXEC = `exec: { version: 1, commands: [{ id: a }], hash: "${sha256("a")}" }`;
const withExec = (good, novel) => `${EXEC.replace(good, novel)}\n    oversized:`;

test.each([
  ["a higher version", /lockfileVersion.*/s, "lockfileVersion: 2\nnovelty: true\n", "lockfileVersion 2"],
  ["a top-level key", "entries:", "signatures: {}\nentries:", "signatures"],
  ["a key in a pin", "tag:", "signer: me\n    tag:", "signer"],
  ["a key in an entry", "oversized:", "requiredBy: [a]\n    oversized:", "requiredBy"],
  ["a key in a fragment", "- file:", "- layer: local\n        file:", "layer"],
  ["a key in a shared file's record", "created:", "owner: me\n    created:", "owner"],
  ["a key in a command", "oversized:", withExec("id: a", "id: a, sandbox: true"), "sandbox"],
  ["a program's version", "oversized:", withExec("version: 1", "version: 2"), "exec.version"],
  ["a kind", "kind: skill", "kind: workflow", "workflow"],
  ["a kind with keys of its own", "entries:", "entries:\n  - { kind: theme, name: a, hue: red }", "theme"],
  ["an activation", "activation: glob", "activation: daily", "daily"],
  ["a word after a file's hash", " executable", " executable private", "private"],
  ["a key beside damage", /renderer: 1(.*)name: tdd/s, "renderer: 1\n    novel: 1$1name: ../tdd", "novel"],
])("a lock with %s from a newer palm asks for an upgrade", (_, good, novel, named) => {
  const error = attempt(() => read(writeLock(LOCK).replace(good, novel)));

  expect(error).toBeInstanceOf(NewerLock);
  expect(error.message).toContain(named);
  expect(error.message).toContain("upgrade palm");
  expect(error.message).not.toContain("damaged");
});

test("a plugin's files are listed once, and each member gets back just its own", () => {
  const folder = ".palm/assets/acme__kit/gate";
  const names = (inside) => Array.from({ length: 25 }, (_, n) => `${inside}/${n + 10}.js`);
  const member = (kind, name, paths, prefix) => {
    const files = paths.map((path) => ({ path: prefix + path, hash: sha256(path), executable: false }));
    return entry(kind, name, {
      plugin: "gate",
      scripts: folder,
      ...(prefix !== undefined && {
        exec: { version: 1, commands: [], root: "", files, hash: sha256(name) },
      }),
      outputs: paths.flatMap((path) => copies([folder], path)),
    });
  };
  const entries = [
    member("hook", "a", [...names("dist"), ...names("lib")], ""),
    member("skill", "b", [...names("dist"), "lib/10.js"], "../"),
    member("skill", "c", names("lib")),
  ];
  const text = writeLock({ ...EMPTY_LOCK, entries });
  expect(text.split(sha256("dist/10.js"))).toHaveLength(2);
  const summary = ({ exec, outputs }) => [
    exec?.files,
    outputs.map(({ path, hash }) => `${path} ${hash}`).sort(),
  ];
  expect(read(text).entries.map(summary)).toEqual(entries.map(summary));
});
