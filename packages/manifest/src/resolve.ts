import {
  attempt,
  canonicalJson,
  defined,
  filled,
  isObject,
  isSameJson,
  label,
  mapValues,
  PalmError,
  quietly,
  sortBy,
  unique,
} from "@palm/core/internal";
import type { MergeVersions, Resolution } from "@palm/merge";
import { Lexer } from "yaml";
import type { Entry, Manifest, Source } from "./manifest";
import { type ReadOptions, readManifest } from "./read";
import { writeManifest } from "./write";

/** How to read the versions of a manifest, and to choose between them. @beta */
export interface ResolveOptions extends ReadOptions {
  /** Of two refs that the sides have given one source, the one to follow, if either is the later. */
  laterRef(source: string, ours: string, theirs: string): string | undefined;
}

/** The sides have set one key in two ways. */
class Dispute extends PalmError {
  constructor(readonly key: string) {
    super("E_CONFLICT", `Both sides changed ${key}.`);
  }
}

/**
 * Merges two versions of a manifest entry by entry. It is one side's text with the other's entries written into it, and
 * only if that loses no comment or setting of the other's. Without a base, what either side has stays.
 * @beta
 */
export function resolveManifest(versions: MergeVersions, options: ResolveOptions): Resolution {
  const read = (text: string): Manifest => readManifest(text, options);
  const resolution = attempt((): Resolution => {
    const [ours, theirs] = [read(versions.ours), read(versions.theirs)];
    const merged = mergeManifests([quietly(() => read(versions.base ?? "")), ours, theirs], options);
    const comments = mergeValue(
      "comments",
      [versions.base ?? "", versions.ours, versions.theirs].map(commentsIn),
    );
    const lostIn = (text: string): string[] =>
      (comments as string[]).filter((comment) => !text.includes(comment));
    const texts = [
      writeManifest(versions.ours, ours, merged, options.file),
      writeManifest(versions.theirs, theirs, merged, options.file),
    ];
    const text = texts.find((one) => lostIn(one).length === 0 && meaningOf(read(one)) === meaningOf(merged));
    return text === undefined ? { disputed: [...texts.flatMap(lostIn), "code:"] } : { text };
  });
  if (!(resolution instanceof PalmError)) return resolution;
  return { disputed: resolution instanceof Dispute ? [`${resolution.key}:`] : [] };
}

/** Something as the base, our side and their side have it. */
type Three<T> = readonly (T | undefined)[];

function mergeManifests(manifests: Three<Manifest>, options: ResolveOptions): Manifest {
  const settings = mergeValue(
    "",
    manifests.map((one) => one && { ...one, sources: undefined }),
  );
  const names = unique(manifests.flatMap((one) => one?.sources.map(({ name }) => name) ?? []));
  const sources = names.flatMap((name) =>
    mergeSources(
      manifests.map((one) => one?.sources.find((source) => source.name === name)),
      options,
    ),
  );
  return { ...(settings as Manifest), sources };
}

function mergeSources([base, ours, theirs]: Three<Source>, { laterRef }: ResolveOptions): Source | [] {
  const present = ours ?? theirs;
  if (!present) return [];
  const byLabel = (source: Source | undefined): Record<string, Entry> =>
    Object.fromEntries(source?.entries.map((entry) => [label(entry), entry]) ?? []);
  const [old = {}, ...both] = [base, ours, theirs].map(byLabel);
  const widened = both.map((own, index) =>
    mapValues(own, (entry, key) => (old[key] ? entry : asWideAs(entry, both[1 - index]?.[key]))),
  );
  const entries = Object.values(mergeValue("", [old, ...widened]) as Record<string, Entry>);
  if (entries.length === 0 && base?.entries.length) return [];
  // A side that took out a source's last entry has no opinion on its ref.
  const sides = [base, ours ?? theirs, theirs ?? ours];
  const refs = sides.map((one) => one?.ref);
  const [, left, right] = refs;
  const isRival = left !== undefined && right !== undefined && unique(refs).length === 3;
  const ref = (isRival && laterRef(present.name, left, right)) || mergeValue("ref", refs);
  const rest = mergeValue(
    "",
    sides.map((one) => one && { ...one, entries: undefined, ref: undefined }),
  );
  return { ...(rest as Source), ref: ref as string | undefined, entries };
}

/** Where both sides added an entry, it is installed wherever either has it. A key that is absent narrows nothing. */
function asWideAs(entry: Entry, other: Entry | undefined): Entry {
  if (!other) return entry;
  const inBoth = (key: "exclude" | "disabledFor"): string[] | undefined =>
    filled(entry[key]?.filter((item) => other[key]?.includes(item)) ?? []);
  return {
    ...entry,
    only: other.only && entry.only,
    targets: other.targets && entry.targets,
    enabled: other.enabled === entry.enabled ? entry.enabled : undefined,
    exclude: inBoth("exclude"),
    disabledFor: inBoth("disabledFor"),
  };
}

/** Lists are sets, but for a command's arguments. */
function mergeValue(key: string, [base, ours, theirs]: Three<unknown>): unknown {
  if (isSameJson(base, theirs) || isSameJson(ours, theirs)) return ours;
  if (isSameJson(base, ours)) return theirs;
  if (isObject(ours) && isObject(theirs)) {
    const old = isObject(base) ? base : {};
    const members = Object.keys({ ...ours, ...theirs }).map((name) => [
      name,
      mergeValue(name, [old[name], ours[name], theirs[name]]),
    ]);
    return defined(Object.fromEntries(members));
  }
  if (!Array.isArray(ours) || !Array.isArray(theirs) || key === "args") throw new Dispute(key);
  const has = (list: unknown, item: unknown): boolean =>
    Array.isArray(list) && list.some((other) => isSameJson(item, other));
  return [...ours, ...theirs.filter((item) => !has(ours, item))].filter(
    (item) => !has(base, item) || (has(ours, item) && has(theirs, item)),
  );
}

function commentsIn(text: string): string[] {
  return [...new Lexer().lex(text)].filter((token) => token.startsWith("#")).map((token) => token.trimEnd());
}

/** The same for two manifests that differ only in the order of their sources and entries. */
function meaningOf({ sources, ...settings }: Manifest): string {
  const sorted = sortBy(sources, ({ name }) => name).map((one) => ({
    ...one,
    entries: sortBy(one.entries, label),
  }));
  return canonicalJson([settings, sorted]);
}
