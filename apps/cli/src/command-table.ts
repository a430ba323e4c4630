import type { Flags } from "./flags";
import type { Handler } from "./session";

export interface CommandSpec {
  name: string;
  aliases?: readonly string[];
  /** In commander's notation. */
  args?: string;
  summary: string;
  flags: readonly (keyof Flags)[];
  /** Shown at the end of its `--help`. */
  help?: string;
  /** Imported only when run, which keeps start-up fast. */
  load(): Promise<{ run: Handler }>;
}

const WRITING = ["dryRun", "force"] as const;

export const COMMANDS: readonly CommandSpec[] = [
  {
    name: "init",
    summary: "start a palm.yaml with the given or detected targets",
    flags: ["target", ...WRITING],
    help: "Example:\n  palm init --target claude,codex",
    load: () => import("./commands/init"),
  },
  {
    name: "install",
    aliases: ["add", "i"],
    args: "[source] [names...]",
    summary: "install from a source, list it, or match palm.yaml",
    flags: ["all", "grep", "target", "as", "at", "name", ...WRITING, "offline"],
    help: `A source is owner/repo, owner/repo/folder, a git URL, ./folder or a name in
palm.yaml. Add #ref for a tag, branch, commit or semver range.

Examples:
  palm install owner/repo                  list what it offers
  palm install owner/repo tdd agent:lint   install by [kind:]name
  palm install owner/repo 'skill:*'        install by glob
  palm install                             make the disk match palm.yaml`,
    load: () => import("./commands/install"),
  },
  {
    name: "remove",
    aliases: ["uninstall", "rm"],
    args: "<names...>",
    summary: "take out exactly what palm wrote",
    flags: ["all", ...WRITING, "offline"],
    help: "Examples:\n  palm remove tdd agent:lint\n  palm remove owner/repo --all",
    load: () => import("./commands/remove"),
  },
  {
    name: "list",
    aliases: ["get", "ls"],
    args: "[kind]",
    summary: "show what is installed, or the sources or targets",
    flags: ["offline"],
    help: "Examples:\n  palm list\n  palm list skills\n  palm list sources\n  palm list targets",
    load: () => import("./commands/list"),
  },
  {
    name: "describe",
    aliases: ["info"],
    args: "<name> [id]",
    summary: "show one entity, path, source or target in full",
    flags: ["offline"],
    help: `Examples:
  palm describe tdd
  palm describe AGENTS.md                  who wrote it
  palm describe source owner/repo
  palm describe target codex`,
    load: () => import("./commands/describe"),
  },
];
