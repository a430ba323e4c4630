import {
  type Activation,
  type Container,
  type EntityKind,
  type Hook,
  type Invocation,
  type Json,
  type ScopeName,
  type Server,
  toPointer,
} from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import type { SharedEntry } from "@palm/merge";
import type { Load, OffFlag, SkillFlaw, Target } from "@palm/targets";
import type { DiskView } from "../scope/disk-view";

/** The ending that makes a harness pass over a skill's file. */
export const DISABLED_SUFFIX = ".disabled";

/** An entry in a config file. */
export interface ConfigEntry {
  real: string;
  container: Container;
  entry: SharedEntry;
}

/** A skill, agent, instruction, hook or server that is on this machine, whoever loads it. */
export interface InventoryItem {
  /** The same for every harness that loads these very bytes. */
  key: string;
  kind: EntityKind;
  name: string;
  /** The name in its frontmatter. */
  declared?: string;
  /** Its file. For a skill that was renamed to switch it off, under that name. */
  real: string;
  inConfig?: ConfigEntry;
  /** For a hook or a server. */
  entity?: Hook | Server;
  event?: string;
  /** The entry of the lock that wrote it. */
  owner?: LockEntry;
  /** These three have their secrets taken out. */
  commands: string[];
  /** For a skill or agent: what each of `commands` stands for. */
  embedded?: Invocation[];
  url?: string;
  secrets: string[];
  /** Its frontmatter, or its entry without the group around it. A key there may switch it off. */
  fields?: Json;
  /** For an agent or instruction: the harness whose format its path and keys suggest. */
  formatId?: string;
  /** For a skill, agent or instruction: what its file gives the model, and what is wrong with its frontmatter. */
  document?: { description?: string; text: string; activation?: Activation; flaws: SkillFlaw[] };
  /** Equal for copies with the same text or commands, in any format. */
  digest(): string;
}

/** An item as one harness loads it. */
export interface LoadedItem extends InventoryItem {
  target: Target;
  load: Load;
  /** Its `owner` is in the personal lock. */
  isPersonal?: boolean;
  scope: ScopeName;
  /** The way by which the harness comes to `real`: absolute, and with its symlinks. */
  file: string;
  /** `file` as reports show it. A skill is shown by its folder. */
  path: string;
  /** The plugin that brings it, where the harness itself installed one. */
  plugin?: string;
  /** What switches it off for this harness. */
  offBy: OffCause[];
  /** The entries that keep it on, whatever else says. */
  forcedBy: ConfigEntry[];
}

/** What one file or folder holds under a name, once for each harness that loads it. A hook may be several handlers. */
export type LoadedCopy = [LoadedItem, ...LoadedItem[]];

/** What switches an item off. */
export type OffCause =
  | { type: "renamed" }
  /** A key in its frontmatter, or a pattern in a list. The user must edit these. */
  | { type: "by-hand"; real: string; key?: string }
  /** An entry that says so by its flag, or with none by being there. */
  | { type: "entry"; inConfig: ConfigEntry; flag?: OffFlag; isProjects?: boolean };

export function isOn({ offBy, forcedBy }: LoadedItem): boolean {
  return offBy.length === 0 || (forcedBy.length > 0 && offBy.every(({ type }) => type !== "renamed"));
}

/** What reading an item takes. */
export interface InventoryReader {
  /** Leaves out the skills, agents and rules that palm wrote. */
  skipsOwned?: boolean;
  disk: DiskView;
  /** Whether palm wrote a file beside its owner, and not as a copy of it. */
  isCompanion(real: string, owner: LockEntry): boolean;
  isPersonal(owner: LockEntry): boolean;
  formats: readonly Target[];
  /** The entry of the lock that wrote a file, or an entry in it. */
  ownerOf(real: string, entry?: SharedEntry): LockEntry | undefined;
}

export function entryKey(real: string, { path }: SharedEntry): string {
  return `${real}\n${toPointer(path)}`;
}

export function withoutSuffix(path: string): string {
  return path.endsWith(DISABLED_SUFFIX) ? path.slice(0, -DISABLED_SUFFIX.length) : path;
}
