import { groupBy, type JsonObject, type Kind, label } from "@palm/core/internal";
import type { Acceptance } from "./accept";

/** The manifest's file name. */
export const MANIFEST_FILE = "palm.yaml";

/** The file name of one person's manifest, beside the project's. */
export const LOCAL_MANIFEST_FILE = "palm.local.yaml";

/** What the user wants installed. */
export interface Manifest {
  targets: string[];
  loadOnce?: boolean;
  bridgeHooks?: boolean;
  accept?: Acceptance[];
  extends?: Extension[];
  policy?: Policy;
  /** The sources that `search` looks in first. */
  catalogs?: string[];
  /** In the personal manifest: the team's things that are off. */
  disable?: PersonalSwitch[];
  sources: Source[];
}

/** A baseline whose manifest is inherited. */
export interface Extension {
  /** In any form that `install` takes. */
  source: string;
  /** What is not inherited, each as `[kind:]name` or a glob. */
  exclude?: string[];
}

/** What may be used. A list that is absent allows everything, and an empty one nothing. */
export interface Policy {
  /** Globs on a repository's host and path. */
  sources?: string[];
  /** Globs on a remote server's host. */
  servers?: string[];
}

/** One of the team's things that one person has switched off. */
export interface PersonalSwitch {
  /** As `kind:name`. */
  name: string;
  /** All of them unless given. */
  targets?: string[];
}

/** A source, and what is wanted from it. */
export interface Source {
  /** Its key: `owner/repo`, `./folder`, or any name beside a `url`. */
  name: string;
  url?: string;
  ref?: string;
  root?: string;
  layout?: Layout;
  entries: Entry[];
}

/** Globs that replace detection. */
export type Layout = Partial<
  Record<"skills" | "commands" | "agents" | "instructions" | "hooks" | "mcp", string[]>
>;

/** One entity or plugin that is wanted. */
export interface Entry {
  kind: Kind;
  /** As the source offers it; `folder/name` where the source has the name twice. */
  name: string;
  as?: string;
  at?: string;
  /** Narrows the manifest's targets. */
  targets?: string[];
  /** False switches it off, and keeps its pin and its trust. */
  enabled?: boolean;
  /** Switches it off for these targets alone. */
  disabledFor?: string[];
  /** For skills: their folder, in a harness that sorts them into categories. */
  category?: string;
  /** For skills: keeps what their `allowed-tools` pre-approves, which makes them programs. */
  allowTools?: boolean;
  /** The file that holds the user's changes to it, from the manifest's folder. */
  patch?: string;
  /** The siblings that it calls, each as `kind:name`. They come and go with it. */
  needs?: string[];
  /** For a plugin: the members to install, each as `[kind:]name`. */
  only?: string[];
  exclude?: string[];
  /** For a plugin: other names for members, by `kind:name`. */
  rename?: Record<string, string>;
  /** For a plugin: the members that are off, by `kind:name`, each with the targets. An empty list is all. */
  off?: Record<string, string[]>;
  /** For a plugin: the patches of members, by `kind:name`. */
  patches?: Record<string, string>;
  /** For a plugin: values for the keys of its `userConfig`. */
  settings?: Record<string, string | string[]>;
  /** For a server that is declared by hand. */
  definition?: JsonObject;
}

/** The servers under the top-level `mcp` key are the entries of a source with this name. */
export const INLINE_SOURCE = MANIFEST_FILE;

/** The key under a source that lists each kind. */
export const LIST_KEYS = {
  skill: "skills",
  agent: "agents",
  instruction: "instructions",
  hook: "hooks",
  mcp: "mcp",
  plugin: "plugins",
} as const satisfies Record<Kind, string>;

/** Whether two entries have the same kind and name. @beta */
export function isSameEntry(a: Pick<Entry, "kind" | "name">, b: Pick<Entry, "kind" | "name">): boolean {
  return a.kind === b.kind && a.name === b.name;
}

/** The manifest with a source added or replaced. A source with no entries is taken out. */
export function withSource(manifest: Manifest, source: Source): Manifest {
  const isDeclared = manifest.sources.some(({ name }) => name === source.name);
  const sources = isDeclared
    ? manifest.sources.map((other) => (other.name === source.name ? source : other))
    : [...manifest.sources, source];
  return { ...manifest, sources: sources.filter((other) => other !== source || source.entries.length > 0) };
}

/** The source with these entries added, each in place of one of the same name. */
export function withEntries(source: Source, entries: readonly Entry[]): Source {
  const given = groupBy(entries, label);
  const updated = source.entries.map((old) => given.get(label(old))?.[0] ?? old);
  const placed = new Set(updated);
  return { ...source, entries: [...updated, ...entries.filter((entry) => !placed.has(entry))] };
}

/** The patches that an entry names, for itself or its members, each after its `kind:name`. @beta */
export function patchesOf(entry: Entry): [string, string][] {
  return entry.patch ? [[label(entry), entry.patch]] : Object.entries(entry.patches ?? {});
}
