import { basename, dirname, relative } from "node:path";
import { asText, decode, type EntityKind, isLitter, REDACTED, toLf } from "@palm/core/internal";
import { hashText, hashValue } from "@palm/core/internal/hash";
import { filesBelow, readBytes } from "@palm/disk/internal";
import { findSecrets } from "@palm/guard/internal";
import { BLOCKS, isFolderKind, readAs, shapeOf, stemOf, type Target } from "@palm/targets";
import type { DiskView } from "../scope/disk-view";
import { DISABLED_SUFFIX, type InventoryItem } from "./found";
import type { Owners } from "./owners";
import { commandText } from "./programs";
import type { Match } from "./walk";

/** What a skill's, agent's or instruction's file holds. One with palm's blocks in it holds several things. */
export function readDocument(
  kind: EntityKind,
  { file, real, isNamedByPattern }: Match & { isNamedByPattern: boolean },
  { disk, owners, formats }: { disk: DiskView; owners: Owners; formats: readonly Target[] },
): InventoryItem[] {
  const path = withoutSuffix(file);
  const bytes = readBytes(real);
  const isAside = path !== file && !isFolderKind({ kind });
  if (!bytes || isAside || (isNamedByPattern && /^(README|SKILL)\.md$/i.test(basename(path)))) return [];
  const isRule = kind === "instruction";
  const blocks = isRule ? readBlocks(real, bytes, { disk, owners }) : undefined;
  if (blocks?.isAll) return blocks.things;

  const [reading] = readAs(
    { path: withoutSuffix(disk.show(real)), bytes },
    { shape: shapeOf(kind, basename(path)), formats },
  );
  const { data = {}, body = "" } = reading?.markdown ?? {};
  const declared = isRule ? undefined : asText(data.name);
  const isFolder = basename(path) === "SKILL.md";
  const calls = reading?.invocations.map(commandText) ?? [];
  // A harness knows a skill by its folder or file, whatever it declares.
  const byPlace = isNamedByPattern ? stemOf(basename(path)) : basename(isRule ? path : dirname(path));
  const thing: InventoryItem = {
    key: real,
    kind,
    name: owners.of(real)?.name ?? ((!isFolderKind({ kind }) && declared) || byPlace),
    declared,
    real,
    owner: owners.of(real),
    commands: calls.map(({ text }) => text),
    secrets: secretsShown(
      calls.flatMap(({ secrets }) => secrets),
      decode(bytes),
    ),
    says: ({ key, off }) => data[key] === off,
    digest: () => (isFolder ? folderDigest(dirname(real)) : hashValue(toLf(body).trim())),
  };
  return [thing, ...(blocks?.things ?? [])];
}

export function withoutSuffix(path: string): string {
  return path.endsWith(DISABLED_SUFFIX) ? path.slice(0, -DISABLED_SUFFIX.length) : path;
}

function readBlocks(
  real: string,
  bytes: Uint8Array,
  { disk, owners }: { disk: DiskView; owners: Owners },
): { things: InventoryItem[]; isAll: boolean } | undefined {
  if (!decode(bytes).includes("<!-- palm:")) return undefined;
  const file = disk.shared(real, "markdown");
  const things = file.entries(BLOCKS).flatMap((entry): InventoryItem[] => {
    const owner = owners.of(real, entry);
    const text = String(entry.value);
    const inConfig = { real, container: BLOCKS, entry };
    const known = { commands: [], secrets: [], says: () => false, digest: () => hashValue(text) };
    return owner
      ? [
          {
            key: `${real}\n${entry.id}`,
            kind: "instruction",
            name: owner.name,
            real,
            inConfig,
            owner,
            ...known,
          },
        ]
      : [];
  });
  const take = things.map(({ inConfig }) => ({ container: BLOCKS, id: inConfig?.entry.id ?? "" }));
  return { things, isAll: things.length > 0 && file.edit({ put: [], take }).isHollow };
}

/** The secrets that were told by their place, or else the tokens that show in the whole text. */
export function secretsShown(named: readonly string[], text: string): string[] {
  return named.length > 0 ? named.map((name) => `${name}: ${REDACTED}`) : secretsIn(text);
}

function secretsIn(text: string): string[] {
  return findSecrets(text).map(({ name }) => `${name}: ${REDACTED}`);
}

/** The files of a skill's folder, without what tools leave behind. */
export function skillFiles(folder: string): { path: string; real: string }[] {
  return filesBelow(folder, isLitter).map((real) => ({
    path: withoutSuffix(relative(folder, real).replaceAll("\\", "/")),
    real,
  }));
}

function folderDigest(folder: string): string {
  return hashValue(
    skillFiles(folder).map(({ path, real }) => [path, hashText(readBytes(real) ?? new Uint8Array())]),
  );
}

/** A skill is shown by its folder. */
export function shownPath(disk: DiskView, file: string): string {
  return disk.show(basename(withoutSuffix(file)) === "SKILL.md" ? dirname(file) : file);
}
