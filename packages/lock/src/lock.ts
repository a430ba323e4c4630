import { type Activation, type Exec, isAsset, type Kind } from "@palm/core/internal";

/** The lock's file name. */
export const LOCK_FILE = "palm.lock.yaml";
/** The file name of the personal layer's lock. */
export const LOCAL_LOCK_FILE = "palm.local.lock.yaml";
export const LOCKFILE_VERSION = 1;

/**
 * What palm last wrote, and from what. It holds no time, no absolute path and no value from a config.
 * @beta
 */
export interface Lock {
  /** By name in `palm.yaml`. A folder has no pin. */
  sources: ReadonlyMap<string, Pin>;
  entries: readonly LockEntry[];
  /** By path. */
  shared: ReadonlyMap<string, SharedRecord>;
  /** From the lowest layer up. */
  baselines?: readonly LockedBaseline[];
  /** In a personal lock: what switches the team's things off. */
  off?: readonly LockedSwitch[];
}

/** A baseline as it was read, so that no later command needs its repository. @beta */
export interface LockedBaseline {
  name: string;
  /** The items of `extends` that lead to it, from the project's down. */
  chain: string[];
  /** A folder has none. */
  pin?: Pin;
  /** Its folder: in its repository, or without a pin from the project. */
  root: string;
  /** The text of its `palm.yaml`. */
  manifest: string;
  /** The hash of each patch that it names, by path. */
  patches?: Record<string, string>;
  /** Of all the above, so that an edit shows. */
  digest: string;
}

/** An entry in a harness's settings that switches one of the team's things off. @beta */
export interface LockedSwitch extends LockedFragment {
  /** As `kind:name`. */
  entity: string;
}

/** The commit that a source's ref led to. */
export interface Pin {
  url: string;
  ref: string;
  /** The tag that the ref chose. */
  tag?: string;
  commit: string;
}

/** One installed entity or plugin. @beta */
export interface LockEntry {
  kind: Kind;
  /** The name it is installed under. */
  name: string;
  source: string;
  /** Its name in `palm.yaml`, when that differs. */
  from?: string;
  /** Where it is in the source. */
  path: string;
  targets: string[];
  at?: string;
  /** False while `palm.yaml` switches it off. It then has no outputs. */
  enabled?: false;
  /** The environment variables and files whose presence chose its paths. */
  switches?: string[];
  /** For a personal entry: the shared files that it stays out of, since they are the team's. */
  avoids?: string[];
  /** By target: the category or agent folder that it was put in. */
  subfolders?: Record<string, string>;
  /** For an entry with scripts: the way from the git root to the project, which its commands spell out. */
  within?: string;
  /** When the source declared that an instruction applies. */
  activation?: Activation;
  /** The user agreed to a skill past the usual size. */
  oversized?: boolean;
  /** A digest of everything that it was rendered from. */
  inputs: string;
  /** The revision of the renderer that wrote it. */
  renderer: number;
  outputs: LockedOutput[];
  /** Ties `outputs` to `inputs`, so that lines which a merge or an edit took from elsewhere show. */
  digest?: string;
  /** The real folders that palm wrote it into, where a link led there. */
  through?: string[];
  /** For a plugin: everything that it offers, as `kind:name`, whatever `palm.yaml` leaves out. */
  members?: string[];
  /** For a plugin that its marketplace points to: where its members come from. */
  host?: LockedHost;
  /** For a plugin: the dependencies that it declares. */
  needs?: LockedNeed[];
  /** The dependency that it meets, with its version and its source's folder. */
  meets?: { id: string; version?: string; root?: string };
  /** For a plugin: the names of its output styles. */
  styles?: string[];
  /** The folder that holds the source's files for it: its asset folder, or an in-repo source itself. */
  scripts?: string;
  /** The plugin that it lies in, whose asset folder it shares with the other members. */
  plugin?: string;
  /** The `plugin:member` that it also answers to. */
  alias?: string;
  /** For a hook: the targets to which its plugin's own manifests give none. */
  withheld?: string[];
  /** A digest of the names and settings in `palm.yaml` that its texts depend on. */
  choices?: string;
  /** The hash of the patch that it was rendered with. */
  patch?: string;
  /** The commit that it stays at, since its patch overlaps what its source has changed since. */
  held?: string;
  /** What it runs. */
  exec?: Exec;
  /** The hashes of `exec` that someone said yes to. */
  trust?: string[];
  /** The environment variables that it needs. */
  variables?: string[];
}

/** Another repository, as a source. `text` is a marketplace that lists the plugin there, and `path` is that file's. @beta */
export interface LockedHost {
  source: string;
  url: string;
  root?: string;
  ref: string;
  listing: { path: string; text: string };
}

/** A dependency, by what makes it the same for all who need it. @beta */
export interface LockedNeed {
  id: string;
  /** A range, or a ref. */
  version?: string;
  /** Only these skills of it. */
  skills?: string[];
}

/** Something that an entry wrote. @beta */
export type LockedOutput = LockedFile | LockedFragment;

/** What the lock records of every output. @beta */
export interface LockedPath {
  path: string;
  hash: string;
  /** It was there before palm, so palm leaves it on removal. */
  adopted?: boolean;
}

/** A whole file that palm wrote. @beta */
export interface LockedFile extends LockedPath {
  type: "file";
  executable: boolean;
  /** The copied folder that it is part of. */
  folder?: string;
}

/** An entry that palm put into a shared file. @beta */
export interface LockedFragment extends LockedPath {
  type: "fragment";
  /** A JSON Pointer to its container. */
  at: string;
  id: string;
}

/** What palm must know of a shared file to leave it as it found it. @beta */
export interface SharedRecord {
  /** palm made the file, and deletes it once nothing else is in it. */
  created?: boolean;
  /** JSON Pointers to containers that the user had, empty or null. */
  keep?: string[];
  /** For those that were null, how that was written: `null`, `~` or nothing. */
  nulls?: Record<string, string>;
  /** Top-level keys that palm added for the harness's sake, and JSON Pointers to shorthands that it wrote out. */
  added?: string[];
  /** The file was there, with no value in it. */
  blank?: boolean;
}

/** The lock of a scope in which nothing is installed. @beta */
export const EMPTY_LOCK: Lock = { sources: new Map(), entries: [], shared: new Map() };

/** A hook's or server's asset folder holds exactly the files of its `exec`, so the lock lists them once. */
export function assetsOf({
  kind,
  scripts,
  exec,
}: Pick<LockEntry, "kind" | "scripts" | "exec">): LockedFile[] {
  if (scripts === undefined || !isAsset(scripts) || (kind !== "hook" && kind !== "mcp")) return [];
  return (exec?.files ?? []).map((file) => ({
    ...file,
    type: "file",
    path: `${scripts}/${file.path}`,
    folder: scripts,
  }));
}
