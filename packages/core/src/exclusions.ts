import { baseOf } from "./paths";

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
  // With a plugin's manifest in it, a harness may load a skill's folder as a plugin, hooks and all.
  return NEVER_COPIED.has(baseOf(path)) || /^\.env|^\.[\w-]+-plugin$/.test(baseOf(path));
}

/** Of what `isNeverCopied` names, what can be a template that a skill hands out. A real `.env` is none. */
export function isTemplateMaterial(path: string, isFolder: boolean): boolean {
  return isFolder
    ? HARNESS_FOLDERS.includes(baseOf(path))
    : /^\.env(?:rc)?(?:[._-][\w.-]{1,60})?[._-](?:example|sample|template|tmpl|dist)$/.test(baseOf(path));
}

/** Whether a file states the terms on which its neighbours may be copied. */
export function isLicence(path: string): boolean {
  return /^(?:(?:un)?licen[cs]e|copying|notice)(?:[-_.](?:mit|apache|bsd|[al]?gpl|mpl|cc|isc|lesser|lib)[\w-]*(?:\.\d)?)?(?:\.(?:md|txt|rst))?$/i.test(
    baseOf(path),
  );
}

/** What a copy includes only when something points into it. */
export function isTestMaterial(path: string, isFolder: boolean): boolean {
  return isFolder ? TEST_FOLDERS.has(baseOf(path)) : /.\.test\../.test(baseOf(path));
}

/** What tools leave behind in a folder. It is no change, and a clone would not have it. */
export const LITTER = ["__pycache__", ".DS_Store", "node_modules", ".venv", ".pytest_cache", ".ruff_cache"];

export function isLitter(name: string): boolean {
  return LITTER.includes(name);
}
