import type { FileSystem } from "@palm/disk";
import type { Target } from "@palm/targets";

/** Everything the engine knows of the world. It reads nothing from the process by itself. */
export interface Context {
  cwd: string;
  /** The user's home folder. */
  home: string;
  env: Readonly<Record<string, string | undefined>>;
  /** Uses only what the cache has. */
  offline?: boolean;
  /** The harnesses that exist. The built-in ones unless given. */
  adapters?: readonly Target[];
  signal?: AbortSignal;
  onProgress?(message: string): void;
  /** The operations that change the disk. The real ones unless given. */
  files?: FileSystem;
}

export interface WriteOptions {
  /** Plans and reports, and writes nothing. */
  dryRun?: boolean;
  /** Goes past conflicts after saving a backup, and past size questions. */
  force?: boolean;
}
