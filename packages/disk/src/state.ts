import { randomUUID } from "node:crypto";
import { statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { guarded } from "@palm/core/internal";
import { shortKey } from "@palm/core/internal/hash";
import { makeFolder } from "./files";

/** Where one scope keeps what belongs to this machine alone. */
export interface ScopeState {
  root: string;
  turns: string;
  journal: string;
  backups: string;
}

export function scopeState(palmHome: string, scopeRoot: string): ScopeState {
  const root = join(palmHome, "state");
  const folder = join(root, "scopes", shortKey(scopeRoot));
  return {
    root,
    turns: join(folder, "turns"),
    journal: join(folder, "journal"),
    backups: join(root, "backups"),
  };
}

export function newBackupFolder(state: ScopeState): string {
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(":", "-");
  return join(state.backups, `${stamp}-${randomUUID().slice(0, 4)}`);
}

/** Makes the state folder. It can hold copies of private files, and a home is often a git repository. */
export function prepareState(state: ScopeState): void {
  guarded("write", state.root, () => {
    makeFolder(dirname(state.root));
    makeFolder(state.turns, 0o700);
    const ignore = join(state.root, ".gitignore");
    // A full disk leaves it empty.
    if (!statSync(ignore, { throwIfNoEntry: false })?.size) writeFileSync(ignore, "*\n");
  });
}

/** Keeps a small private file for a later command on this machine. */
export function saveLocal(state: ScopeState, path: string, text: string): void {
  prepareState(state);
  guarded("write", path, () => {
    makeFolder(dirname(path));
    writeFileSync(path, text, { mode: 0o600 });
  });
}
