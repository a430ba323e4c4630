import { baseOf } from "@palm/core";

const HARNESS_FOLDERS = [".claude", ".cursor", ".codex", ".github", ".vscode", ".gemini", ".opencode"];
const NEVER_COPIED = new Set([
  ...HARNESS_FOLDERS,
  ".palm",
  "palm.yaml",
  "palm.lock.yaml",
  ".git",
  "node_modules",
]);
const TEST_FOLDERS = new Set(["tests", "test", "fixtures", "__tests__"]);

/** What no copy of a folder includes. */
export function isNeverCopied(path: string): boolean {
  return NEVER_COPIED.has(baseOf(path)) || baseOf(path).startsWith(".env");
}

/** What a copy includes only when something points into it. */
export function isTestMaterial(path: string, isFolder: boolean): boolean {
  return isFolder ? TEST_FOLDERS.has(baseOf(path)) : /.\.test\../.test(baseOf(path));
}
