import type { Review } from "@palm/consent";
import type { FileSystem } from "@palm/disk/internal";
import type { Adapter } from "@palm/targets";
import type { FileChange, Report } from "./report";

/** Everything the engine knows of the world. It reads nothing from the process by itself. */
export interface Context {
  /** The folder that the command is run in. Absolute. */
  cwd: string;
  /** The user's home folder. Absolute. Where there is none, `os.devNull`. */
  home: string;
  /** For the variables that move harnesses' homes, and for git, which needs `PATH`. Without `HOME`, git gets `home`. */
  env: Readonly<Record<string, string | undefined>>;
  /** As Node names it. It decides where a few harnesses keep their files. `linux` unless given. */
  platform?: string;
  /** Works on the user's own set-up, and not on a project. */
  global?: boolean;
  /** Works on the project's personal layer, `palm.local.yaml`, and changes nothing that git tracks. */
  local?: boolean;
  /** Uses only what the cache has. */
  offline?: boolean;
  /** Harnesses from `defineTarget`, beside the built-in ones. One with a built-in id takes that one's place. */
  adapters?: readonly Adapter[];
  /** Ends the command with `E_CANCELLED` and nothing written, unless it has begun to write. Then it finishes. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  /** Asks whether to apply an update. Without it, an update needs `yes`. */
  confirm?(plan: Report): Promise<boolean>;
  /**
   * Asks whether programs may run. Without it, only what `allowExec` names does.
   * `changes` gives the difference from the versions that were trusted before.
   */
  consent?(review: Review, changes: () => Promise<string>): Promise<boolean>;
  /** Asks which of a harness's categories one skill goes into. Without it, the first is used. */
  chooseCategory?(harness: string, categories: readonly string[]): Promise<string>;
  /** Asks whether to install the siblings too that the chosen entities call, each given as `kind:name`. Without it, a warning names them. */
  confirmSiblings?(names: readonly string[]): Promise<boolean>;
  /** Asks for a plugin's required setting, which is then saved in `palm.yaml`. Without it, or an answer, a warning names it. */
  askSetting?(plugin: string, setting: { key: string; description?: string }): Promise<string | undefined>;
  /**
   * Asks for a required input of a server from the MCP registry, and never for a secret. Without it, or an answer, the input
   * has its default. Failing that, a variable or header becomes a reference, and an argument fails with `E_NON_INTERACTIVE`.
   */
  askInput?(server: string, input: ServerInput): Promise<string | undefined>;
  /** For the binary alone. @internal */
  headStart?: { url: string; repository: object };
  /** The operations that change the disk. The real ones unless given. */
  files?: FileSystem;
}

/** A value that a server from the MCP registry takes from its user. */
export interface ServerInput {
  /** The variable's, header's or flag's name, or the name that the publisher gave it. */
  key: string;
  description?: string;
  default?: string;
  choices?: string[];
  /** `number`, `boolean` or `filepath`. */
  format?: string;
}

/** What a command is busy with. */
export interface Progress {
  /** `wait` is for another palm in the same scope. A plan may be made more than once. */
  step: "wait" | "plan" | "fetch" | "apply";
  message: string;
}

/** What every writing command takes. */
export interface WriteOptions {
  /** Plans and reports, and writes nothing. */
  dryRun?: boolean;
  /** Goes past conflicts after saving a backup, and past size questions. */
  force?: boolean;
  /** Applies an update without asking. It never consents to a program. */
  yes?: boolean;
  /** Exact programs to trust, as `kind:name@source=hash`; or `all`, where `consent` could be asked. */
  allowExec?: readonly string[];
  /** Adds the difference that the run makes to its report. */
  review?: boolean;
  /** The `changes` of a dry run. The command fails with `E_CONFLICT` unless it would make just those. */
  expect?: readonly FileChange[];
}
