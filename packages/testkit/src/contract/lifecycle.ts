import { deepEqual, ok } from "node:assert/strict";
import { relative } from "node:path";
import { type Format, label, mapValues, pickBy } from "@palm/core/internal";
import { check, remove, scan } from "@palm/engine";
import { entitiesOf, kitOf } from "./kits";
import { type ContractClause, type FileTexts, type Sandbox, SOURCE, writeFiles } from "./sandbox";
import { writtenIn, writtenOrSkipped } from "./written";

const NAME = "sample";
const KIT = kitOf(NAME);

export const LIFECYCLE_CLAUSES: Record<string, ContractClause> = {
  async "each kind is written in its format, or skipped with a note"(open) {
    const sandbox = open();
    const report = await sandbox.install(KIT);
    for (const entity of entitiesOf(NAME)) writtenOrSkipped(sandbox, report, entity);
  },

  async "two machines get the same bytes"(open) {
    const [one, other] = [open(), open()];
    for (const sandbox of [one, other]) await sandbox.install(KIT);
    deepEqual(one.files(), other.files());
  },

  async "check passes after an install"(open) {
    const sandbox = open();
    await sandbox.install(KIT);
    const { findings } = await check(sandbox.context, { sources: true });
    deepEqual(
      findings.filter(({ level }) => level !== "info"),
      [],
    );
  },

  async "scan finds all that was written, as palm's"(open) {
    const sandbox = open();
    await sandbox.install(KIT);
    const { items, notes } = await scan(sandbox.context, { targets: [sandbox.target.id] });
    const found = items.filter(({ managed, enabled }) => managed && enabled).map(label);
    deepEqual(new Set(found), new Set(writtenIn(sandbox).map(({ entity }) => entity)));
    deepEqual(notes, []);
  },

  async "removing gives back the same tree"(open) {
    await assertUndone(open());
  },

  async "a user's entries stay through an install and a removal"(open) {
    const [model, sandbox] = [open(), open()];
    await model.install(kitOf("mine"));
    writeFiles(sandbox.root, asHandWritten(model));
    await assertUndone(sandbox, async () => {
      const { items } = await scan(sandbox.context, { targets: [sandbox.target.id] });
      const kinds = items.filter(({ managed }) => !managed).map(({ kind }) => kind);
      for (const { entity } of writtenIn(model))
        ok(
          kinds.some((kind) => entity.startsWith(`${kind}:`)),
          `the user's ${entity} is no longer found`,
        );
    });
  },
};

async function assertUndone(sandbox: Sandbox, whileInstalled?: () => Promise<void>): Promise<void> {
  const before = sandbox.files();
  await sandbox.install(KIT);
  await whileInstalled?.();
  await remove(sandbox.context, { names: [SOURCE], all: true });
  deepEqual(sandbox.files(), before);
}

const hashComments = (text: string): string => `# Mine\n\n${text}\n# The end\n`;
const withTabs = (text: string): string => JSON.stringify(JSON.parse(text), undefined, "\t");
const slashComments = (text: string): string => `// Mine\n${withTabs(text)}\n`;

const BY_HAND: Record<Format, (text: string) => string> = {
  json: withTabs,
  jsonc: slashComments,
  json5: (text) => `// Mine\n${text}`,
  toml: hashComments,
  yaml: hashComments,
  lines: hashComments,
  markdown: () => "# Mine\n\nNo newline ends this.",
};

/** What an install wrote, with the shared files in a layout that palm would not choose. */
function asHandWritten(sandbox: Sandbox): FileTexts {
  const fragments = new Map(
    writtenIn(sandbox).map(({ file, fragment }) => [relative(sandbox.root, file), fragment]),
  );
  // A bridge is palm's, whoever put it there.
  const bridge = sandbox.target.hooks?.bridge?.text;
  const files = pickBy(
    sandbox.files(),
    (text, path) => !path.includes("/.palm/") && !path.endsWith("/.gitattributes") && text !== bridge,
  );
  return mapValues(files, (text, path) => {
    const format = fragments.get(path)?.container.format;
    return format ? BY_HAND[format](text) : text;
  });
}
