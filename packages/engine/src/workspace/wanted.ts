import { baseOf, filled, groupBy, isPlugin, label, own, pickBy, unique, uniqueBy } from "@palm/core/internal";
import { hashValue } from "@palm/core/internal/hash";
import { EMPTY_LOCK, isFromRendererOne, type Lock, type LockEntry } from "@palm/lock";
import { EMPTY_MANIFEST, type Entry, type Source } from "@palm/manifest";
import { entryKeysFor, KIND_TABLE, type Options } from "@palm/targets";
import type { InLayer } from "../report";
import type { Scope } from "../scope/scope";
import { parseSelector, picksMember } from "../selector";
import { graphIn, type IndirectSource, withDependencies } from "./dependencies";
import {
  type Baseline,
  baselinesOf,
  effectiveManifest,
  exclusionsOf,
  inheritedManifests,
  isExcluded,
  type Layer,
} from "./layers";

/** The revision of the rules by which entities become files. Raise it when the same input gives other bytes. */
export const RENDERER_REVISION = 2;

/** One entity that the layers ask for. */
export interface Wanted {
  /** What ties it to its lock entry. */
  key: string;
  source: IndirectSource;
  entry: Entry;
  /** Sorted, so that their order in the manifest changes nothing. */
  targets: string[];
  /** All the manifest's targets, which may read what is written for others. */
  readers?: readonly string[];
  /** The manifest's keys that change how it is written. */
  options: Options;
  /** The baselines that have it, or its plugin, from the lowest. */
  baselines: readonly Baseline[];
  /** Whether only they do. */
  isInherited: boolean;
  /** Its patch, which is a baseline's unless the highest layer names one. */
  patch?: { path: string; baseline?: Baseline };
  /** What the layers say of a plugin's members. */
  stack: Stack;
  /** The entry that asks for it, as a plugin does for its members, when no layer names it. */
  requiredBy?: Wanted;
  /** For a plugin that its marketplace points to: the source of its members. */
  host?: IndirectSource;
  /** The entries that need it, each as `kind:name`. */
  neededBy?: string[];
  /** Whether it is wanted for that alone. */
  isDependency?: boolean;
  needs?: LockEntry["needs"];
  meets?: LockEntry["meets"];
}

/** What holds for each entry that an entry requires, as it does for itself. */
interface Stack {
  exclude: readonly string[];
  teamHas?: Layer["has"];
  inherited: readonly Baseline[];
}

function patchFor(key: string, { patch }: Entry, inherited: readonly Baseline[]): Wanted["patch"] {
  const baseline = patch ? undefined : inherited.findLast(({ patches }) => patches.has(key));
  const path = patch ?? baseline?.patches.get(key);
  return path === undefined ? undefined : { path, baseline };
}

/** A personal entry stands aside while the team has a thing of its name. It keeps its pin and its trust. */
export function standsAside({ entry, stack }: Wanted): boolean {
  return (
    !isPlugin(entry) && (stack.teamHas?.({ kind: entry.kind, name: entry.as ?? baseOf(entry.name) }) ?? false)
  );
}

export function isOff(wanted: Wanted): boolean {
  return wanted.entry.enabled === false || standsAside(wanted);
}

export function wantedKey(source: string, entry: Pick<Entry, "kind" | "name">): string {
  return `${label(entry)}@${source}`;
}

export function lockedKey({ source, kind, name, from }: LockEntry): string {
  return wantedKey(source, { kind, name: from ?? name });
}

/** The entries that the layers name. */
export function declaredIn(layers: readonly Layer[]): Wanted[] {
  const { sources, targets, loadOnce, bridgeHooks } = effectiveManifest(layers) ?? EMPTY_MANIFEST;
  const keysByLayer = inheritedManifests(layers).map(
    (manifest) =>
      new Set(
        manifest?.sources.flatMap(({ name, entries }) => entries.map((entry) => wantedKey(name, entry))),
      ),
  );
  const inherited = baselinesOf(layers);
  const teamHas = layers.find(({ has }) => has)?.has;
  const all = sources.flatMap((source) =>
    source.entries.map((entry): Wanted => {
      const key = wantedKey(source.name, entry);
      const baselines = layers.flatMap(({ baseline }, index) =>
        baseline && keysByLayer[index]?.has(key) ? baseline : [],
      );

      return {
        key,
        baselines,
        isInherited: !keysByLayer.at(-1)?.has(key),
        patch: patchFor(key, entry, inherited),
        stack: { exclude: baselines.flatMap((one) => exclusionsOf(layers, one)), teamHas, inherited },
        source,
        entry,
        options: { loadOnce, bridgeHooks },
        readers: targets,
        targets: targets
          .filter((id) => (entry.targets?.includes(id) ?? true) && !entry.disabledFor?.includes(id))
          .sort(),
      };
    }),
  );
  return uniqueBy(all, ({ key }) => key);
}

/** The members that a plugin entry installs, out of all that it has. */
function membersOf(plugin: Wanted, members: readonly string[]): Wanted[] {
  const { only, exclude = [], rename, patches, off, category, allowTools } = plugin.entry;
  return members.flatMap((text) => {
    const { kind, name } = parseSelector(text);
    if (kind === undefined || isPlugin({ kind })) return [];
    const inherited = entryKeysFor(kind, { category, allowTools });
    const disabledFor = own(off, text);
    const enabled = disabledFor?.length === 0 ? false : plugin.entry.enabled;
    const entry = {
      kind,
      name,
      disabledFor: filled(disabledFor ?? []),
      as: own(rename, text),
      patch: own(patches, text),
      enabled,
      ...inherited,
    };
    const isPicked = (selector: string): boolean => picksMember(selector, entry);
    if (exclude.some(isPicked) || isExcluded(entry, plugin.stack.exclude) || !(only?.some(isPicked) ?? true))
      return [];
    const targets = plugin.targets.filter((id) => !disabledFor?.includes(id));
    return { ...wantedAs(plugin, plugin.host ?? plugin.source, entry), targets, requiredBy: plugin };
  });
}

/** An entry that another brings, in that one's layer. */
export function wantedAs(
  { targets, readers, options, baselines, isInherited, stack }: Wanted,
  source: Source,
  entry: Entry,
): Wanted {
  const key = wantedKey(source.name, entry);
  const patch = patchFor(key, entry, stack.inherited);
  return { key, source, entry, patch, targets, readers, options, baselines, isInherited, stack };
}

/** What entries require and is not `known` yet. A member of two plugins serves the targets of both. */
export function requirementsOf(
  resolved: readonly { wanted: Wanted; entry?: Pick<LockEntry, "members"> }[],
  known: readonly Wanted[],
): Wanted[] {
  const keys = new Set(known.map(({ key }) => key));
  const members = resolved
    .flatMap(({ wanted, entry }) => membersOf(wanted, entry?.members ?? []))
    .filter(({ key }) => !keys.has(key));
  return [...groupBy(members, ({ key }) => key).values()].map((same) => {
    const on = same.filter(({ entry }) => entry.enabled !== false);
    const [first = same[0]] = on;
    return { ...first, targets: unique([first, ...on].flatMap(({ targets }) => targets)).sort() };
  });
}

/** Everything that the layers ask for, by key, with what their entries require as the lock knows it. */
export function wantedIn(
  layers: readonly Layer[],
  lock = layers.at(-1)?.lock ?? EMPTY_LOCK,
): Map<string, Wanted> {
  const locked = byKey(lock);
  const all: Wanted[] = [];
  for (
    let work = withDependencies(declaredIn(layers), graphIn(lock, effectiveManifest(layers)));
    work.length > 0;
  ) {
    all.push(...work);
    const resolved = work.map((wanted) => ({ wanted, entry: locked.get(wanted.key) }));
    work = requirementsOf(resolved, all);
  }
  return new Map(all.map((wanted) => [wanted.key, wanted]));
}

export function byKey({ entries }: Lock): Map<string, LockEntry> {
  return new Map(entries.map((entry) => [lockedKey(entry), entry]));
}

/** `content` is the source's commit, or for a folder a digest of the entity's files. */
export function inputsOf(
  { source, entry, targets, options, requiredBy, host }: Wanted,
  content: string,
): string {
  const { kind, name, as, at, category } = entry;
  const heeded = KIND_TABLE[kind].options.map((key) => [key, options[key]]);
  return hashValue({
    ...Object.fromEntries(heeded),
    content,
    root: source.root,
    layout: source.layout,
    listing: source.listing,
    host: host && [host.url, host.root, host.ref, host.listing],
    kind,
    name,
    as,
    at,
    category,
    allowTools: entry.allowTools || undefined,
    settings: (requiredBy?.entry ?? entry).settings,
    targets,
  });
}

/** Whether an entry was rendered from these inputs. Renderer 1 hashed a key that is `false` as if it were not set. */
export function hasInputs(entry: LockEntry, wanted: Wanted, content: string): boolean {
  const options = isFromRendererOne(entry) ? pickBy({ ...wanted.options }, Boolean) : wanted.options;
  return entry.inputs === inputsOf({ ...wanted, options }, content);
}

/** The entry that would say by itself what a plugin says of its member. */
export function asOwnEntry({ entry, requiredBy }: Wanted): Entry {
  return requiredBy
    ? {
        ...entry,
        targets: requiredBy.entry.targets,
        disabledFor: filled(unique([...(requiredBy.entry.disabledFor ?? []), ...(entry.disabledFor ?? [])])),
      }
    : entry;
}

export function byLabel({ entries }: Lock): Map<string, LockEntry> {
  return new Map(entries.map((entry) => [label(entry), entry]));
}

/** The layer that asks for an entry, as reports name it. */
export function layerOf(
  { name, isPersonal }: Pick<Scope, "name" | "isPersonal">,
  wanted: Wanted | undefined,
): InLayer {
  const baseline = wanted?.isInherited ? wanted.baselines.at(-1)?.locked.name : undefined;
  return baseline ? { layer: "baseline", baseline } : { layer: isPersonal ? "local" : name };
}
