import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { joinPath } from "@palm/core/internal";

/** Text by relative path. */
export type FileTexts = Readonly<Record<string, string>>;

export function writeFiles(folder: string, files: FileTexts): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** Every file below a folder, apart from those at or below a path that `skipped` matches. */
export function readFiles(folder: string, skipped: RegExp, below = ""): FileTexts {
  const entries = readdirSync(join(folder, below), { withFileTypes: true }).flatMap((entry) => {
    const path = joinPath(below, entry.name);
    if (skipped.test(path)) return [];
    return entry.isDirectory()
      ? Object.entries(readFiles(folder, skipped, path))
      : [[path, readFileSync(join(folder, path), "utf8")]];
  });
  return Object.fromEntries(entries);
}
