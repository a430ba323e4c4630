import type { Container, EntityKind, Hook, ScopeName, Server } from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import type { SharedEntry } from "@palm/merge";
import type { Flag, Load, Target } from "@palm/targets";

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
  url?: string;
  secrets: string[];
  /** Whether it says by a key of its own that it is off. */
  says(flag: Flag): boolean;
  /** Equal for copies that mean the same, in any format. */
  digest(): string;
}

/** A thing as one harness finds it. */
export interface LoadedItem extends InventoryItem {
  target: Target;
  load: Load;
  scope: ScopeName;
  /** The way by which the harness comes to `real`: absolute, and with its symlinks. */
  file: string;
  /** What switches it off for this harness. */
  offBy: Cause[];
  /** The entries that keep it on, whatever else says. */
  forcedBy: ConfigEntry[];
}

export type Cause =
  | { type: "renamed" }
  /** A key in its frontmatter, or a pattern in a list. The user must edit these. */
  | { type: "by-hand"; real: string }
  /** An entry that says so by its flag, or with none by being there. */
  | { type: "entry"; inConfig: ConfigEntry; flag?: Flag };

export function isOn({ offBy, forcedBy }: LoadedItem): boolean {
  return offBy.length === 0 || (forcedBy.length > 0 && offBy.every(({ type }) => type !== "renamed"));
}
