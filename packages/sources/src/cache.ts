import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { guarded, writingHome } from "@palm/core/internal";
import { shortKey } from "@palm/core/internal/hash";
import { orNothing } from "./or-nothing";

/**
 * One repository's part of the cache. Each commit has a bare repository of its own, which is filled
 * under a temporary name and renamed into place. After that git only adds packs to it, each in one
 * step. So runs share the cache without a lock, and a killed fetch leaves nothing half made.
 */
export interface RepositoryCache {
  /** An empty repository to run git in, so that the settings of no other repository apply. */
  scratch(): string;
  find(commit: string): string | undefined;
  /** The commit that was fetched last. */
  lastCommit(): string | undefined;
  /** Lets `fill` fetch into a new repository, and files it under the full commit id that `fill` returns, if any. */
  add<Id extends string | undefined>(idLength: number, fill: (folder: string) => Promise<Id>): Promise<Id>;
  /** Lets `fill` fetch into a new repository, and adds its packs to a commit's own. */
  extend(commit: string, fill: (folder: string) => Promise<unknown>): Promise<void>;
  /** Lends `work` an empty repository, which is deleted afterwards. */
  borrow<T>(idLength: number, work: (folder: string) => Promise<T>): Promise<T>;
  drop(commit: string): void;
  /** The content of a Git LFS file, by its SHA-256. */
  savedLargeFile(id: string): Uint8Array | undefined;
  saveLargeFile(id: string, bytes: Uint8Array): void;
  savedRefs(): string | undefined;
  saveRefs(listing: string): void;
  /** How long ago the refs were saved. */
  refsAgeMs(): number | undefined;
  /** What a caller has worked out about the repository, as JSON. Undefined when it is absent or damaged. */
  savedRecord(name: string): unknown;
  saveRecord(name: string, value: object): void;
}

const FOLDERS = ["objects", "refs"];
// A fetch from a dumb server does not make this folder by itself.
const PACKS = join("objects", "pack");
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

/** Node's recursive `mkdirSync` never returns where a folder is there but takes no new one, as below /proc. */
function makeFolder(path: string): void {
  if (fs.existsSync(path)) return;
  if (dirname(path) !== path) makeFolder(dirname(path));
  try {
    fs.mkdirSync(path);
  } catch (error) {
    // Another run may have made it meanwhile.
    if (!fs.existsSync(path)) throw error;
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
    for (const name of [...FOLDERS, PACKS]) makeFolder(join(path, name));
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

  const writing = <T>(work: () => T): T => writingHome(cacheFolder, work);
  const find = (name: string): string | undefined => {
    return fs.existsSync(join(folder, name)) ? join(folder, name) : undefined;
  };

  async function borrow<T>(idLength: number, work: (folder: string) => Promise<T>): Promise<T> {
    const path = writing(() => create(idLength));
    try {
      return await work(path);
    } finally {
      // A git that was just ended may still be at work there. `sweep` takes what stays.
      orNothing(() => erase(path));
    }
  }

  function save(file: string, content: string | Uint8Array): void {
    const path = temporary();
    writing(() => {
      fs.writeFileSync(path, content);
      fs.renameSync(path, file);
      sweep(folder);
    });
  }

  return {
    find,
    lastCommit: () =>
      orNothing(() => {
        const commits = fs.readdirSync(folder).filter((name) => /^[0-9a-f]{40}$/.test(name));
        const madeAt = (name: string): number => fs.statSync(join(folder, name, "HEAD")).mtimeMs;
        return commits.sort((a, b) => madeAt(b) - madeAt(a))[0];
      }),
    borrow,
    scratch() {
      const path = join(folder, "empty");
      writing(() => {
        if (find("empty") && !isEmptyRepository(path)) erase(path);
        if (!find("empty")) publish(create(40), "empty");
      });
      return path;
    },
    add: (idLength, fill) =>
      borrow(idLength, async (path) => {
        const commit = await fill(path);
        if (commit) writing(() => publish(path, commit));
        return commit;
      }),
    extend: (commit, fill) =>
      borrow(commit.length, async (path) => {
        await fill(path);
        writing(() => movePacks(path, join(folder, commit)));
      }),
    drop: (commit) => writing(() => erase(join(folder, commit))),
    savedRefs: () => writing(() => textAt(refsFile)),
    saveRefs: (listing) => save(refsFile, listing),
    refsAgeMs: () => orNothing(() => Date.now() - fs.statSync(refsFile).mtimeMs),
    savedRecord: (name) => recordAt(join(folder, `${name}.json`)),
    saveRecord: (name, value) => save(join(folder, `${name}.json`), JSON.stringify(value)),
    savedLargeFile: (id) =>
      writing(() => (find(`lfs-${id}`) ? fs.readFileSync(join(folder, `lfs-${id}`)) : undefined)),
    saveLargeFile: (id, bytes) => save(join(folder, `lfs-${id}`), bytes),
  };
}

/** The records of every repository whose names start so. */
export function cachedRecords(cacheFolder: string, prefix: string): unknown[] {
  const pathsIn = (folder: string, start = ""): string[] =>
    (orNothing(() => fs.readdirSync(folder)) ?? [])
      .filter((name) => name.startsWith(start))
      .sort()
      .map((name) => join(folder, name));
  return pathsIn(join(cacheFolder, "git")).flatMap((folder) => pathsIn(folder, prefix).map(recordAt));
}

function recordAt(path: string): unknown {
  return orNothing(() => JSON.parse(fs.readFileSync(path, "utf8")));
}

/** git sees a pack once its index is there, so the indexes go last. */
function movePacks(from: string, to: string): void {
  makeFolder(join(to, PACKS));
  const names = fs.readdirSync(join(from, PACKS));
  for (const ending of [".pack", ".idx"]) {
    for (const name of names.filter((one) => one.endsWith(ending)))
      if (!fs.existsSync(join(to, PACKS, name)))
        fs.renameSync(join(from, PACKS, name), join(to, PACKS, name));
  }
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
