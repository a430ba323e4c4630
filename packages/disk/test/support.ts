import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { realFileSystem, scopeState } from "@palm/disk/internal";
import { onTestFinished } from "vitest";

/** A project with the given files, each a text or `[text, mode]`, and its state in a throwaway home. */
export function createProject(files = {}) {
  const base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "palm-test-")));
  onTestFinished(() => fs.rmSync(base, { recursive: true, force: true }));
  const root = join(base, "project");
  const at = (path) => join(root, path);
  fs.mkdirSync(root);
  for (const [path, file] of Object.entries(files)) {
    const [text, mode = 0o644] = [file].flat();
    fs.mkdirSync(dirname(at(path)), { recursive: true });
    fs.writeFileSync(at(path), text);
    fs.chmodSync(at(path), mode);
  }
  const describe = (path) => {
    const stats = fs.statSync(at(path));
    return stats.isDirectory() ? "folder" : [fs.readFileSync(at(path), "utf8"), stats.mode & 0o777];
  };
  /** Every folder, and every file as `[text, mode]`. */
  const snapshot = () =>
    Object.fromEntries(fs.readdirSync(root, { recursive: true }).map((path) => [path, describe(path)]));
  return { at, snapshot, state: scopeState(join(base, ".palm"), root) };
}

/** The real file system, on which the operations that `fails` picks by their number find the disk full. */
export function faultyFileSystem(fails) {
  const calls = [];
  const operations = Object.entries(realFileSystem).map(([name, real]) => [
    name,
    (path, ...rest) => {
      if (!fails(calls.push({ name, path }) - 1, { name, path })) return real(path, ...rest);
      throw Object.assign(new Error("No space left"), { code: "ENOSPC" });
    },
  ]);
  return { ...Object.fromEntries(operations), calls };
}
