import { groupBy, label, own, unique, uniqueBy } from "@palm/core/internal";
import { hashValue } from "@palm/core/internal/hash";
import type { Lock, LockEntry } from "@palm/lock";
import type { Entry, Manifest, Source } from "@palm/manifest";
import type { Options } from "@palm/targets";
import { parseSelector, picksMember } from "../selector";

/** The revision of the rules by which entities become files. Raise it when the same input gives other bytes. */
export const RENDERER_REVISION = 2;

/** One entity that the manifest asks for. */
export interface Wanted {
  /** What ties it to its lock entry. */
  key: string;
  source: Source;
  entry: Entry;
  /** Sorted, so that their order in the manifest changes nothing. */
  targets: string[];
  /** The manifest's opt-in keys. */
  options: Options;
  /** The plugin that asks for it, when the manifest does not name it. */
  plugin?: Wanted;
}

export function wantedKey(source: string, entry: Pick<Entry, "kind" | "name">): string {
  return `${label(entry)}@${source}`;
}

export function lockedKey({ source, kind, name, from }: LockEntry): string {
  return wantedKey(source, { kind, name: from ?? name });
}

export function wantedBy(manifest: Manifest): Wanted[] {
  const all = manifest.sources.flatMap((source) =>
    source.entries.map((entry) => ({
      key: wantedKey(source.name, entry),
      source,
      entry,
      options: { loadOnce: manifest.loadOnce, bridgeHooks: manifest.bridgeHooks },
      targets: manifest.targets
        .filter((id) => (entry.targets?.includes(id) ?? true) && !entry.disabledFor?.includes(id))
        .sort(),
    })),
  );
  return uniqueBy(all, ({ key }) => key);
}

/** The members that a plugin entry installs, out of all that it has. */
function membersOf(plugin: Wanted, members: readonly string[]): Wanted[] {
  const { only, exclude = [], rename, enabled, category, allowTools } = plugin.entry;
  return members.flatMap((text) => {
    const { kind, name } = parseSelector(text);
    if (kind === undefined || kind === "plugin") return [];
    const entry = {
      kind,
      name,
      as: own(rename, text),
      enabled,
      ...(kind === "skill" && { category, allowTools }),
    };
    const isPicked = (selector: string): boolean => picksMember(selector, entry);
    if (exclude.some(isPicked) || !(only?.some(isPicked) ?? true)) return [];
    return [
      {
        key: wantedKey(plugin.source.name, entry),
        source: plugin.source,
        entry,
        targets: plugin.targets,
        options: plugin.options,
        plugin,
      },
    ];
  });
}

/** Adds plugins' members. An entry of its own wins over a member, and a member of two plugins serves the targets of both. */
export function withMembers(
  wanted: readonly Wanted[],
  membersFor: (plugin: Wanted) => readonly string[] | undefined,
): Wanted[] {
  const members = wanted.flatMap((item) =>
    item.entry.kind === "plugin" ? membersOf(item, membersFor(item) ?? []) : [],
  );
  const joined = [...groupBy(members, ({ key }) => key).values()].map((same) => {
    const on = same.filter(({ entry }) => entry.enabled !== false);
    const [first = same[0]] = on;
    return { ...first, targets: unique([first, ...on].flatMap(({ targets }) => targets)).sort() };
  });
  return uniqueBy([...wanted, ...joined], ({ key }) => key);
}

/** Everything that a manifest asks for, with its plugins' members as the lock knows them. */
export function wantedWithLock(manifest: Manifest, lock: Lock): Wanted[] {
  const members = new Map(lock.entries.map((entry) => [lockedKey(entry), entry.members]));
  return withMembers(wantedBy(manifest), ({ key }) => members.get(key));
}

/** `content` is the source's commit, or for a folder a digest of the entity's files. */
export function inputsOf({ source, entry, targets, options }: Wanted, content: string): string {
  const { kind, name, as, at, category } = entry;
  const loadOnce = (options.loadOnce && (kind === "instruction" || kind === "hook")) || undefined;
  const bridgeHooks = (options.bridgeHooks && kind === "hook") || undefined;
  return hashValue({
    loadOnce,
    bridgeHooks,
    content,
    root: source.root,
    layout: source.layout,
    kind,
    name,
    as,
    at,
    category,
    allowTools: entry.allowTools || undefined,
    targets,
  });
}

/** The entry that would say by itself what a plugin says of its member. */
export function asOwnEntry({ entry, plugin }: Wanted): Entry {
  return plugin ? { ...entry, targets: plugin.entry.targets, disabledFor: plugin.entry.disabledFor } : entry;
}
