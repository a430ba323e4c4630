import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { PalmError, systemCode } from "@palm/core/internal";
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

export function openCache(cacheFolder: string, url: string): RepositoryCache {
  const folder = join(cacheFolder, "git", shortKey(url));
  const refsFile = join(folder, "refs.txt");
  const temporary = (): string => join(folder, `tmp-${randomUUID()}`);

  function create(idLength: number): string {
    const path = temporary();
    // Written by hand, which saves starting `git init` and keeps the user's templates and hooks out.
    for (const name of ["objects", "refs"]) fs.mkdirSync(join(path, name), { recursive: true });
    const format = idLength === 64 ? "[extensions]\n\tobjectformat = sha256\n" : "";
    fs.writeFileSync(join(path, "config"), `[core]\n\trepositoryformatversion = 1\n\tbare = true\n${format}`);
    fs.writeFileSync(join(path, "HEAD"), "ref: refs/heads/none\n");
    const ignore = join(cacheFolder, ".gitignore");
    if (!fs.existsSync(ignore)) fs.writeFileSync(ignore, "*\n");
    return path;
  }

  function publish(path: string, name: string): void {
    try {
      fs.renameSync(path, join(folder, name));
    } catch (error) {
      // Another run got there first, with the same content.
      if (!fs.existsSync(join(folder, name))) throw error;
    } finally {
      fs.rmSync(path, { recursive: true, force: true });
    }
  }

  const writing = <T>(work: () => T): T => writingIn(cacheFolder, work);
  const find = (name: string): string | undefined => {
    return fs.existsSync(join(folder, name)) ? join(folder, name) : undefined;
  };

  return {
    find,
    scratch() {
      if (!find("empty")) writing(() => publish(create(40), "empty"));
      return join(folder, "empty");
    },
    async add(idLength, fill) {
      const path = writing(() => create(idLength));
      try {
        const commit = await fill(path);
        writing(() => publish(path, commit));
        return commit;
      } finally {
        fs.rmSync(path, { recursive: true, force: true });
      }
    },
    drop: (commit) => writing(() => fs.rmSync(join(folder, commit), { recursive: true, force: true })),
    savedRefs: () => (fs.existsSync(refsFile) ? fs.readFileSync(refsFile, "utf8") : undefined),
    saveRefs(listing) {
      const path = temporary();
      writing(() => {
        fs.writeFileSync(path, listing);
        fs.renameSync(path, refsFile);
      });
    },
  };
}

/** Deletes every cached repository, and gives the bytes that they took. */
export function clearCache(cacheFolder: string, { dryRun }: { dryRun: boolean }): number {
  const folder = join(cacheFolder, "git");
  return writingIn(cacheFolder, () => {
    const names = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
    const files = names
      .map((name) => fs.lstatSync(join(folder, name), { throwIfNoEntry: false }))
      .filter((stats) => stats?.isFile());
    if (!dryRun)
      for (const path of [folder, join(cacheFolder, ".gitignore")])
        fs.rmSync(path, { recursive: true, force: true });
    return files.reduce((sum, stats) => sum + (stats?.size ?? 0), 0);
  });
}

function writingIn<T>(cacheFolder: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    if (systemCode(cause) === undefined) throw cause;
    throw new PalmError("E_IO", `Could not write the cache in ${cacheFolder}: ${systemCode(cause)}.`, {
      cause,
    });
  }
}
