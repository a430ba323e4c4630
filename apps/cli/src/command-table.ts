import { KINDS } from "@palm/core/internal";
import { Option } from "commander";
import type * as handlers from "./commands";
import { FLAGS, type FlagSpec } from "./flags";

/** The headings of the top-level help. They appear in the order of their first commands. */
export const JOBS = {
  install: "Find and install:",
  update: "Stay current:",
  customise: "Change or write your own:",
  existing: "Manage what is already there:",
  publish: "Publish a plugin:",
  other: "Other commands:",
};

export interface CommandSpec {
  name: keyof typeof handlers;
  job: keyof typeof JOBS;
  aliases?: readonly string[];
  /** In commander's notation. */
  args?: string;
  summary: string;
  flags: readonly (keyof typeof FLAGS)[];
  /** For the flags that mean something else here. */
  flagHelp?: Partial<Record<keyof typeof FLAGS, string>>;
  /** Flags that it accepts, so that a script can give all commands the same ones, but that do nothing here. */
  ignoredFlags?: readonly (keyof typeof FLAGS)[];
  /** What the shell offers for its arguments: a list that palm prints, or fixed words. */
  completes?: "installed" | "scanned" | "sources" | readonly string[];
  /** Shown at the end of its `--help`. */
  help?: string;
}

const COMMON_FLAGS = ["global", "offline", "json"] as const;

/** Every flag that a command accepts, in its own words. Those that it ignores are hidden. */
export function optionsOf({ flags, flagHelp, ignoredFlags = [] }: CommandSpec): Option[] {
  return [...flags, ...COMMON_FLAGS].map((flag) => {
    const [syntax, usual, collect]: FlagSpec = FLAGS[flag];
    const option = new Option(syntax, flagHelp?.[flag] ?? usual).hideHelp(ignoredFlags.includes(flag));
    return collect ? option.argParser(collect) : option;
  });
}

const WRITING = ["dryRun", "review", "force", "yes", "allowExec", "verbose"] as const;
export const ENTRY_FLAGS = ["as", "at", "category", "name", "root", "only", "exclude", "withDeps"] as const;
export const SERVER_FLAGS = [
  "command",
  "arg",
  "env",
  "url",
  "header",
  "transport",
  "snippet",
  "literal",
] as const;

export const PROGRAM: Pick<CommandSpec, "summary" | "help"> = {
  summary:
    "Installs skills, agents, instructions, hooks and MCP servers from git repositories into AI coding harnesses.",
  help: `To start, in a project:
  palm init --target claude,codex    choose the harnesses to write for
  palm search code review            find something to install
  palm install obra/superpowers      pick from what a repository offers

palm <command> --help shows a command's options.`,
};

export const COMMANDS: readonly CommandSpec[] = [
  {
    name: "init",
    job: "install",
    summary: "start a palm.yaml with the given or detected targets",
    flags: ["target", "extends", ...WRITING],
    flagHelp: {
      target: "the harnesses to write for, separated by commas",
      force: "change the targets of an existing palm.yaml",
    },
    ignoredFlags: ["yes"],
    help: `palm list targets shows the harnesses' ids.

Examples:
  palm init --target claude,codex
  palm init --extends acme/baseline                 inherit a baseline
  palm init --target claude,codex,cursor --force    add a harness later`,
  },
  {
    name: "search",
    job: "install",
    args: "<words...>",
    summary: "find something to install",
    flags: ["kind", "all", "local", "verbose"],
    flagHelp: {
      all: "every hit, not only the best",
      local: "give commands for your personal layer",
      global: "give commands for your home folder",
      offline: "search only the cache, and send nothing",
    },
    help: `It looks in the catalogues in palm.yaml, the public marketplaces and the cache,
and sends your words to the skills.sh index and the MCP registry.

Examples:
  palm search code review
  palm search postgres --kind mcp
  palm search terraform --offline`,
  },
  {
    name: "install",
    job: "install",
    aliases: ["add", "i"],
    args: "[source] [names...]",
    summary: "install from a source, or all that palm.yaml lists",
    flags: ["all", "grep", "target", ...ENTRY_FLAGS, ...SERVER_FLAGS, ...WRITING, "local"],
    flagHelp: {
      all: "everything from the source that runs no code",
      literal: "mcp: write this value as it is; repeat for more",
      yes: "change ref without asking; never allows a program",
    },
    help: `A source is owner/repo, owner/repo/folder, a git URL, ./folder or a name in
palm.yaml. Add #ref for a tag, branch, commit or semver range.

Examples:
  palm install owner/repo                  pick from what it offers
  palm install owner/repo tdd agent:lint   install by [kind:]name
  palm install owner/repo 'skill:*'        install by glob
  palm install owner/repo plugin:name      install a plugin's members
  palm install --local owner/repo tdd      for you alone
  palm install mcp io.example/notes        take a server from the MCP registry
  palm install mcp docs --url https://docs.example.com/mcp
  palm install mcp files -- npx -y some-server
  palm install mcp --snippet server.json
  palm install                             make the disk match palm.yaml`,
    completes: "sources",
  },
  {
    name: "remove",
    job: "install",
    aliases: ["uninstall", "rm"],
    args: "<names...>",
    summary: "take out exactly what palm wrote",
    flags: ["all", ...WRITING, "local"],
    flagHelp: {
      all: "all that came from the named source",
      review: "also show every difference",
      force: "also delete files that you edited, after a backup",
    },
    ignoredFlags: ["yes", "allowExec"],
    help: "Examples:\n  palm remove tdd agent:lint\n  palm remove owner/repo --all",
    completes: "installed",
  },
  {
    name: "update",
    job: "update",
    aliases: ["up"],
    args: "[sources...]",
    summary: "move sources to the newest commit that their ref allows",
    flags: ["to", ...WRITING, "local"],
    flagHelp: { local: "the sources of your personal layer" },
    help: `It shows the plan and asks first.

Examples:
  palm update --dry-run --review           read every difference
  palm update owner/repo --to '^2.0'       follow another ref`,
    completes: "sources",
  },
  {
    name: "outdated",
    job: "update",
    args: "[sources...]",
    summary: "show each source's locked, wanted and latest version",
    flags: ["exitCode", "local"],
    flagHelp: { local: "the sources of your personal layer" },
    completes: "sources",
  },
  {
    name: "check",
    job: "update",
    summary: "prove that nothing drifted; the gate for CI",
    flags: ["strict", "sources", "verbose", "local"],
    flagHelp: {
      local: "check your personal layer",
      verbose: "also show the warnings that palm.yaml accepts",
    },
    help: "It writes nothing, and without --sources needs no cache or network.",
  },
  {
    name: "diff",
    job: "customise",
    args: "[name]",
    summary: "show your edits against what palm wrote",
    flags: ["local"],
    flagHelp: { local: "in your personal layer" },
    completes: "installed",
  },
  {
    name: "patch",
    job: "customise",
    args: "<names...>",
    summary: "keep your edit of something installed, through updates",
    flags: ["drop", "ours", ...WRITING, "local"],
    ignoredFlags: ["yes"],
    help: `Edit an installed skill, agent, rule or script first. The edit is saved as a
patch against its source, and reaches every target.

Examples:
  palm patch tdd
  palm patch tdd --drop                    back to the source's text`,
    completes: "installed",
  },
  {
    name: "list",
    job: "install",
    aliases: ["get", "ls"],
    args: "[kind]",
    summary: "show what is installed, or the sources or targets",
    flags: ["tokens", "local"],
    flagHelp: { local: "only your personal layer" },
    help: "Examples:\n  palm list\n  palm list skills\n  palm list sources\n  palm list targets",
    completes: [...KINDS, "sources", "targets"],
  },
  {
    name: "describe",
    job: "install",
    aliases: ["info"],
    args: "<name> [id]",
    summary: "show one entity, path, source or target in full",
    flags: ["verbose", "local"],
    flagHelp: { local: "in your personal layer" },
    ignoredFlags: ["verbose"],
    help: `Examples:
  palm describe tdd
  palm describe AGENTS.md                  who wrote it
  palm describe source owner/repo
  palm describe target codex`,
    completes: "installed",
  },
  {
    name: "create",
    job: "customise",
    args: "<kind> <name>",
    summary: "write a template into ./agent-kit, and install it",
    flags: ["target", ...WRITING],
    ignoredFlags: ["yes"],
    help: `The kinds: ${KINDS.join(", ")}.

Example:
  palm create skill deploy                 then edit it, and run palm install`,
    completes: KINDS,
  },
  {
    name: "scan",
    job: "existing",
    summary: "show all that the harnesses would load, whoever wrote it",
    flags: ["target", "tokens", "verbose"],
    flagHelp: { target: "these harnesses, in place of the detected ones" },
    ignoredFlags: ["offline", "verbose"],
    help: `It writes nothing, starts nothing, and prints no secret's value.

Examples:
  palm scan -g                             your home folder, with its plugins
  palm scan --tokens                       what fills every prompt here`,
  },
  {
    name: "disable",
    job: "existing",
    args: "[names...]",
    summary: "switch something off, whoever wrote it",
    flags: ["target", ...WRITING, "local"],
    flagHelp: { target: "switch it off in these harnesses only" },
    ignoredFlags: ["yes"],
    help: `Names are as palm scan shows them. With none, you pick from a list.

Examples:
  palm disable tdd mcp:docs
  palm disable --local tdd                 for you alone
  palm disable -g plugin:superpowers       one that a harness installed
  palm disable -g hook:notify --target cursor`,
    completes: "scanned",
  },
  {
    name: "enable",
    job: "existing",
    args: "[names...]",
    summary: "switch something on again",
    flags: ["target", ...WRITING, "local"],
    flagHelp: {
      target: "switch it on in these harnesses only",
      force: "for what palm installed, replace files in the way",
    },
    ignoredFlags: ["yes"],
    help: `It gives back the same bytes, and never overwrites something new. With no names,
you pick from a list.`,
    completes: "scanned",
  },
  {
    name: "adopt",
    job: "existing",
    args: "[names...]",
    summary: "make something hand-made, or your edit, your own source",
    flags: ["all", "from", "as", "target", "literal", ...WRITING],
    flagHelp: { all: "everything hand-made that can be adopted", as: "adopt one thing under another name" },
    ignoredFlags: ["yes"],
    help: `It moves the thing into ./agent-kit, or a server into palm.yaml, and installs it
for every target. Names are as palm scan shows them, or a glob. With none, you
pick from a list.

Examples:
  palm adopt release-notes mcp:docs
  palm adopt agent:reviewer --from cursor`,
    completes: "scanned",
  },
  {
    name: "import",
    job: "existing",
    args: "[file|plugin:name]",
    summary: "turn another tool's manifest into palm.yaml, and install it",
    flags: ["target", "literal", ...WRITING],
    ignoredFlags: ["yes"],
    help: `It reads skills-lock.json (skills), agents.toml (dotagents) or apm.yml (APM),
says what it could not carry over, and leaves the original. With none of those
here, it takes over the plugins that the harnesses installed themselves.

Examples:
  palm import --dry-run                    see what the one here would give
  palm import apm.yml --target claude
  palm import -g                           the tool's user-level file
  palm import -g plugin:superpowers        a plugin, at its commit`,
  },
  {
    name: "preview",
    job: "publish",
    args: "<source> [names...]",
    summary: "show how a source converts for each harness",
    flags: ["target", "root", "bridge", "out", "review", "strict", "verbose"],
    flagHelp: {
      target: "only these harnesses, separated by commas",
      review: "also show what users are asked, and every script",
      strict: "exit with 1 on any finding but a cosmetic one",
      verbose: "show every row and finding, and the review",
      global: "convert for the home folder, not for a project",
    },
    help: `For the authors of plugins. It needs no project, and installs nothing.

Examples:
  palm preview .                                   every harness
  palm preview . --target claude,codex --strict    fail if anything is lost
  palm preview owner/repo hook:lint --out /tmp/converted`,
    completes: "sources",
  },
  {
    name: "export",
    job: "publish",
    args: "<folder>",
    summary: "write your plugin as each harness's own manager installs it",
    flags: ["out", "target", "check", "verbose"],
    ignoredFlags: ["global", "offline"],
    flagHelp: {
      out: "where to write a folder for each harness (required)",
      target: "only these harnesses, separated by commas",
      verbose: "also show cosmetic notes, and every file",
    },
    help: `It writes for Claude Code, Codex, Copilot, Cursor and Gemini CLI, so that your
plugin's users need no palm.

Examples:
  palm export . --out dist                 write dist/claude, dist/codex, ...
  palm export . --out dist --check         in CI: fail if dist is stale`,
  },
  {
    name: "cache",
    job: "other",
    args: "<clean>",
    summary: "empty the cache of git sources, with cache clean",
    flags: ["dryRun"],
    ignoredFlags: ["global", "offline"],
    help: "Example:\n  palm cache clean",
    completes: ["clean"],
  },
  {
    name: "completion",
    job: "other",
    args: "<shell>",
    summary: "print the completion script for bash, zsh or fish",
    flags: [],
    ignoredFlags: ["global", "offline"],
    help: "Example, for ~/.bashrc:\n  source <(palm completion bash)",
    completes: ["bash", "zsh", "fish"],
  },
  {
    name: "schema",
    job: "other",
    summary: "print the JSON Schema of palm.yaml",
    flags: [],
    ignoredFlags: ["global", "offline"],
  },
];
