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

export const COMMON_FLAGS = ["global", "offline", "json"] as const;

const WRITING = ["dryRun", "review", "force", "yes", "allowExec"] as const;
const SERVER = ["command", "arg", "env", "url", "header", "transport", "snippet"] as const;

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
    flags: ["all", "grep", "target", "as", "at", "name", "only", "exclude", ...SERVER, ...WRITING],
    help: `A source is owner/repo, owner/repo/folder, a git URL, ./folder or a name in
palm.yaml. Add #ref for a tag, branch, commit or semver range.

Examples:
  palm install owner/repo                  list what it offers
  palm install owner/repo tdd agent:lint   install by [kind:]name
  palm install owner/repo 'skill:*'        install by glob
  palm install owner/repo plugin:name      install a plugin's members
  palm install mcp docs --url https://docs.example.com/mcp
  palm install mcp --snippet server.json
  palm install                             make the disk match palm.yaml`,
    load: () => import("./commands/install"),
  },
  {
    name: "remove",
    aliases: ["uninstall", "rm"],
    args: "<names...>",
    summary: "take out exactly what palm wrote",
    flags: ["all", "dryRun", "review", "force", "yes"],
    help: "Examples:\n  palm remove tdd agent:lint\n  palm remove owner/repo --all",
    load: () => import("./commands/remove"),
  },
  {
    name: "list",
    aliases: ["get", "ls"],
    args: "[kind]",
    summary: "show what is installed, or the sources or targets",
    flags: [],
    help: "Examples:\n  palm list\n  palm list skills\n  palm list sources\n  palm list targets",
    load: () => import("./commands/list"),
  },
  {
    name: "describe",
    aliases: ["info"],
    args: "<name> [id]",
    summary: "show one entity, path, source or target in full",
    flags: [],
    help: `Examples:
  palm describe tdd
  palm describe AGENTS.md                  who wrote it
  palm describe source owner/repo
  palm describe target codex`,
    load: () => import("./commands/describe"),
  },
];
