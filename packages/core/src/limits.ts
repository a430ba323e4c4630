import { FileError, PalmError } from "./errors";

const KB = 1024;
const MB = 1024 * KB;

const LIMITS = {
  sourceFiles: { most: 200_000, name: "200,000 files in a source" },
  fileBytes: { most: 100 * MB, name: "100 MB for one copied file" },
  configBytes: { most: 64 * MB, name: "64 MB for a config file" },
  frontmatterBytes: { most: 256 * KB, name: "256 KB of frontmatter" },
  nesting: { most: 200, name: "200 levels of nesting" },
  aliasNodes: { most: 10_000, name: "10,000 nodes from YAML aliases" },
} as const;

export type Limit = keyof typeof LIMITS;

/** Throws `E_LIMIT` when `amount` is past the limit. `subject` names the file or source. */
export function enforceLimit(limit: Limit, amount: number, subject: string): void {
  const { most, name } = LIMITS[limit];
  if (amount <= most) return;
  const message = `${subject} is past palm's limit of ${name}.`;
  throw limit === "sourceFiles"
    ? new PalmError("E_LIMIT", message)
    : new FileError("E_LIMIT", message, { path: subject });
}
