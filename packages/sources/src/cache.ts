import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { guarded } from "@palm/core/internal";
import { shortKey } from "@palm/core/internal/hash";

/**
 * One repository's part of the cache. Each commit has a bare repository of its own, which is filled
 * under a temporary name and renamed into place. After that git only adds packs to it, each in one
 * step. So runs share the cache without a lock, and a killed fetch leaves nothing half made.
 */
export interface RepositoryCache {
  /** An empty repository to run git in, so that the settings of no other repository apply. */
  scratch(): string;
  find(commit: string): string | undefined;
  /** Lets `fill` fetch into a new repository, and files it under the full commit id that `fill` returns. */
  add(idLength: number, fill: (folder: string) => Promise<string>): Promise<string>;
  drop(commit: string): void;
  savedRefs(): string | undefined;
  saveRefs(listing: string): void;
}

const FOLDERS = ["objects", "refs"];
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/** The files of an empty repository. */
function skeleton(idLength: number): [name: string, text: string][] {
  const format = idLength === 64 ? "[extensions]\n\tobjectformat = sha256\n" : "";
  return [
    ["config", `[core]\n\trepositoryformatversion = 1\n\tbare = true\n${format}`],
    ["HEAD", "ref: refs/heads/none\n"],
  ];
}

function textAt(path: string): string | undefined {
  return fs.existsSync(path) && fs.statSync(path).isFile() ? fs.readFileSync(path, "utf8") : undefined;
}

function isEmptyRepository(path: string): boolean {
  return (
    FOLDERS.every((name) => fs.existsSync(join(path, name))) &&
    skeleton(40).every(([name, text]) => textAt(join(path, name)) === text)
  );
}

/** Deletes what killed fetches left. Only age tells it from what another run is filling. */
function sweep(folder: string): void {
  for (const name of fs.readdirSync(folder).filter((other) => other.startsWith("tmp-"))) {
    const stats = fs.lstatSync(join(folder, name), { throwIfNoEntry: false });
    if (stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS) erase(join(folder, name));
  }
}

function erase(path: string): void {
  fs.rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}

export function openCache(cacheFolder: string, url: string): RepositoryCache {
  const folder = join(cacheFolder, "git", shortKey(url));
  const refsFile = join(folder, "refs.txt");
  const temporary = (): string => join(folder, `tmp-${randomUUID()}`);

  function create(idLength: number): string {
    const path = temporary();
    // Written by hand, which saves starting `git init` and keeps the user's templates and hooks out.
    for (const name of FOLDERS) fs.mkdirSync(join(path, name), { recursive: true });
    for (const [name, text] of skeleton(idLength)) fs.writeFileSync(join(path, name), text);
    const ignore = join(cacheFolder, ".gitignore");
    if (!fs.statSync(ignore, { throwIfNoEntry: false })?.size) fs.writeFileSync(ignore, "*\n");
    return path;
  }

  function publish(path: string, name: string): void {
    try {
      sweep(folder);
      fs.renameSync(path, join(folder, name));
    } catch (error) {
      // Another run got there first, with the same content.
      if (!fs.existsSync(join(folder, name))) throw error;
    } finally {
      erase(path);
    }
  }

  const writing = <T>(work: () => T): T => guarded("write", cacheFolder, work);
  const find = (name: string): string | undefined => {
    return fs.existsSync(join(folder, name)) ? join(folder, name) : undefined;
  };

  return {
    find,
    scratch() {
      const path = join(folder, "empty");
      writing(() => {
        if (find("empty") && !isEmptyRepository(path)) erase(path);
        if (!find("empty")) publish(create(40), "empty");
      });
      return path;
    },
    async add(idLength, fill) {
      const path = writing(() => create(idLength));
      try {
        const commit = await fill(path);
        writing(() => publish(path, commit));
        return commit;
      } finally {
        erase(path);
      }
    },
    drop: (commit) => writing(() => erase(join(folder, commit))),
    savedRefs: () => writing(() => textAt(refsFile)),
    saveRefs(listing) {
      const path = temporary();
      writing(() => {
        fs.writeFileSync(path, listing);
        fs.renameSync(path, refsFile);
        sweep(folder);
      });
    },
  };
}

/** Deletes every cached repository, and gives the bytes that they took. */
export function clearCache(cacheFolder: string, { dryRun }: { dryRun: boolean }): number {
  const folder = join(cacheFolder, "git");
  return guarded("write", cacheFolder, () => {
    const names = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
    const files = names
      .map((name) => fs.lstatSync(join(folder, name), { throwIfNoEntry: false }))
      .filter((stats) => stats?.isFile());
    if (!dryRun && fs.existsSync(cacheFolder)) {
      // Moved aside first, since another run may be filling it.
      if (fs.existsSync(folder)) fs.renameSync(folder, join(cacheFolder, `tmp-${randomUUID()}`));
      const leftovers = fs.readdirSync(cacheFolder).filter((name) => /^tmp-[\da-f-]{36}$/.test(name));
      for (const name of [...leftovers, ".gitignore"]) erase(join(cacheFolder, name));
    }
    return files.reduce((sum, stats) => sum + (stats?.size ?? 0), 0);
  });
}
