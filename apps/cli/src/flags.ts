/** Every flag, as commander hands it over. A command sees only those that it declares. */
export interface Flags {
  json?: boolean;
  dryRun?: boolean;
  force?: boolean;
  offline?: boolean;
  all?: boolean;
  target?: string[];
  grep?: string;
  as?: string;
  at?: string;
  name?: string;
}

/** Each flag's syntax and its line in `--help`. */
export const FLAGS: Record<keyof Flags, readonly [syntax: string, help: string]> = {
  json: ["--json", "print one JSON document"],
  dryRun: ["--dry-run", "show what would happen, and write nothing"],
  force: ["--force", "overwrite your files after a backup; allow big ones"],
  offline: ["--offline", "use only what the cache has"],
  all: ["--all", "everything from the source"],
  target: ["--target <ids>", "harnesses, separated by commas"],
  grep: ["--grep <text>", "list only names and descriptions with this text"],
  as: ["--as <name>", "install one entity under another name"],
  at: ["--at <folder>", "place instructions in a subfolder"],
  name: ["--name <name>", "the source's name in palm.yaml"],
};

export function commaList(value: string, earlier: string[] = []): string[] {
  return [
    ...earlier,
    ...value
      .split(",")
      .map((item) => item.trim())
      .filter(Boolean),
  ];
}
