type Collector = (value: string, earlier?: string[]) => string[];

const repeated: Collector = (value, earlier = []) => [...earlier, value];
const commaList: Collector = (value, earlier = []) => [
  ...earlier,
  ...value
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean),
];

/** A flag's syntax, its line in `--help`, and how its values add up. */
export type FlagSpec = readonly [syntax: string, help: string, collect?: Collector];

export const FLAGS = {
  json: ["--json", "print one JSON document"],
  verbose: ["--verbose", "also show cosmetic notes, and every item"],
  global: ["-g, --global", "work on your home folder, not on a project"],
  local: ["--local", "for you alone, in this project; git sees no change"],
  extends: ["--extends <source>", "inherit this baseline; repeat for more", repeated],
  drop: ["--drop", "take the patch away, after a backup"],
  ours: ["--ours", "where upstream overlaps it, keep your side"],
  dryRun: ["--dry-run", "show what would happen, and write nothing"],
  review: ["--review", "also show every script and every difference"],
  force: ["--force", "back up and replace files in the way; allow big skills"],
  yes: ["-y, --yes", "update without asking; never allows a program"],
  allowExec: ["--allow-exec <pins>", "trust exactly these programs, by hash", commaList],
  offline: ["--offline", "use only what the cache has"],
  all: ["--all", "everything from the source"],
  target: ["--target <ids>", "install for these harnesses, separated by commas", commaList],
  grep: ["--grep <text>", "list only names and descriptions with this text"],
  kind: ["--kind <kind>", "only this kind, such as skill, mcp or plugin"],
  as: ["--as <name>", "install one entity under another name"],
  at: ["--at <folder>", "place instructions in a subfolder"],
  category: ["--category <name>", "the skills' folder, where a harness has categories"],
  name: ["--name <name>", "the source's name in palm.yaml"],
  root: ["--root <folder>", "read only this folder of the repository"],
  only: ["--only <members>", "install just these members of a plugin", commaList],
  exclude: ["--exclude <members>", "leave these members of a plugin out", commaList],
  withDeps: ["--with-deps", "also install the siblings that these call"],
  command: ["--command <program>", "mcp: the program of a stdio server"],
  arg: ["--arg <value>", "mcp: one argument; repeat for more", repeated],
  env: ["--env <NAME=value>", "mcp: one variable; repeat for more", repeated],
  url: ["--url <url>", "mcp: the address of a remote server"],
  header: ["--header <Name=value>", "mcp: one header; repeat for more", repeated],
  transport: ["--transport <type>", "mcp: http or sse; from the registry also npm, pypi, oci or nuget"],
  snippet: ["--snippet <file>", "mcp: a README's JSON or TOML; - for standard input"],
  literal: ["--literal <name>", "write this value as it is; repeat for more", repeated],
  from: ["--from <place>", "the harness or path whose copy to take"],
  to: ["--to <ref>", "move one source to another ref"],
  out: ["--out <folder>", "write the converted files there"],
  check: ["--check", "write nothing, and exit with 1 if --out is stale"],
  bridge: ["--bridge", "convert hooks through the bridge, as is the default"],
  tokens: ["--tokens", "estimate what each adds to every prompt"],
  exitCode: ["--exit-code", "exit with 1 if a source is behind or lost its ref"],
  strict: ["--strict", "fail on warnings too"],
  sources: ["--sources", "also render again from the locked commits"],
} as const satisfies Record<string, FlagSpec>;

/** Every flag, as commander hands it over. A command sees only those that it declares. */
export type Flags = { -readonly [Name in keyof typeof FLAGS]?: FlagValue<(typeof FLAGS)[Name]> } & {
  /** The words after `--`. */
  commandLine?: string[];
};

type FlagValue<Spec extends FlagSpec> = Spec[2] extends Collector
  ? string[]
  : Spec[0] extends `${string}>`
    ? string
    : boolean;
