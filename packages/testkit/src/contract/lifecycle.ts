import { deepEqual, ok } from "node:assert/strict";
import { relative } from "node:path";
import { type Format, label, mapValues, own } from "@palm/core/internal";
import { check, remove, scan } from "@palm/engine";
import { type Files, writeFiles } from "./files";
import { entitiesOf, kitOf } from "./kits";
import { type Clause, SOURCE, type World } from "./world";
import { writtenIn, writtenOrSkipped } from "./written";

const NAME = "sample";
const KIT = kitOf(NAME);

export const LIFECYCLE_CLAUSES: Record<string, Clause> = {
  async "each kind is written in its format, or skipped with a note"(open) {
    const world = open();
    const report = await world.install(KIT);
    for (const entity of entitiesOf(NAME)) writtenOrSkipped(world, report, entity);
  },

  async "two machines get the same bytes"(open) {
    const [one, other] = [open(), open()];
    for (const world of [one, other]) await world.install(KIT);
    deepEqual(one.files(), other.files());
  },

  async "check passes after an install"(open) {
    const world = open();
    await world.install(KIT, { bridgeHooks: true });
    const { findings } = await check(world.context, { sources: true });
    deepEqual(
      findings.filter(({ level }) => level !== "info"),
      [],
    );
  },

  async "scan finds all that was written, as palm's"(open) {
    const world = open();
    await world.install(KIT);
    const { items, notes } = await scan(world.context, { targets: [world.target.id] });
    const found = items.filter(({ managed, enabled }) => managed && enabled).map(label);
    deepEqual(new Set(found), new Set(writtenIn(world).map(({ entity }) => entity)));
    deepEqual(notes, []);
  },

  async "removing gives back the same tree"(open) {
    await assertUndone(open());
  },

  async "a user's entries stay through an install and a removal"(open) {
    const [model, world] = [open(), open()];
    await model.install(kitOf("mine"));
    writeFiles(world.root, asHandWritten(model));
    await assertUndone(world, async () => {
      const { items } = await scan(world.context, { targets: [world.target.id] });
      const kinds = items.filter(({ managed }) => !managed).map(({ kind }) => kind);
      for (const { entity } of writtenIn(model))
        ok(
          kinds.some((kind) => entity.startsWith(`${kind}:`)),
          `the user's ${entity} is no longer found`,
        );
    });
  },
};

async function assertUndone(world: World, whileInstalled?: () => Promise<void>): Promise<void> {
  const before = world.files();
  await world.install(KIT);
  await whileInstalled?.();
  await remove(world.context, { names: [SOURCE], all: true });
  deepEqual(world.files(), before);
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
function asHandWritten(world: World): Files {
  const formats = Object.fromEntries(
    writtenIn(world).map(({ file, fragment }) => [relative(world.root, file), fragment?.container.format]),
  );
  const files = Object.entries(world.files()).filter(([path]) => !path.includes("/.palm/"));
  return mapValues(Object.fromEntries(files), (text, path) => {
    const format = own(formats, path);
    return format ? BY_HAND[format](text) : text;
  });
}
