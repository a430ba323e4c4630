import { createHash } from "node:crypto";
import {
  allInOrder,
  enforceLimit,
  type FileMode,
  inBatches,
  mapOf,
  type Submodule,
  sortBy,
  type Tree,
  unique,
} from "@palm/core/internal";
import { GitFailure, type GitOptions, gitText } from "./run";
import { FEW_FILES, SMALL_BYTES } from "./small-files";
import { submodulesIn } from "./submodules";

const MODES: Record<string, FileMode> = { "100755": "executable", "120000": "symlink" };

// git unpacks with one core, so a large request is split, and read two batches at a time.
const BATCH_BYTES = 8 * 1024 * 1024;
const BATCHES_AT_ONCE = 2;
const MAX_HEADER_BYTES = 100;

/** Where a commit's missing contents come from. */
interface BlobSource {
  url: string;
  /** Gives the ids that the repository turns out not to have. */
  fetchBlobs(ids: readonly string[]): Promise<string[]>;
  /** Fetches every file of up to `SMALL_BYTES`. */
  fetchSmall(): Promise<void>;
}

export async function hasFewFiles(cwd: string, commit: string, options: GitOptions): Promise<boolean> {
  // A failure here shows again, with its cause, if the commit is read.
  const names = await gitText(["ls-tree", "-r", "-z", "--name-only", commit], { cwd }, options).catch(
    () => "",
  );
  return names !== "" && names.split("\0", FEW_FILES + 2).length <= FEW_FILES + 1;
}

/** The files of a commit in a cached repository. Contents that the cache lacks are fetched in bulk. */
export async function readCommit(
  cwd: string,
  commit: string,
  remote: BlobSource,
  options: GitOptions,
): Promise<Tree> {
  let sizes = new Map<string, number>();
  // A failure here shows again, with its cause, when a file is read.
  const [listing] = await Promise.all([
    gitText(["ls-tree", "-r", "-z", commit], { cwd }, options),
    findSizes().catch(() => {}),
  ]);
  const rows = listing.split("\0");
  enforceLimit("sourceFiles", rows.length - 1, remote.url);
  const entries = rows.map((row) => {
    const tab = row.indexOf("\t");
    const [mode = "", type, id = ""] = row.slice(0, tab).split(" ");
    return { path: row.slice(tab + 1), mode: MODES[mode] ?? "file", id, type };
  });
  const blobs = entries.filter(({ type }) => type === "blob");
  const links = new Map(entries.filter(({ type }) => type === "commit").map(({ path, id }) => [path, id]));
  const ids = new Map(blobs.map(({ path, id }) => [path, id]));
  const contents = new Map<string, Uint8Array>();

  const isFew = blobs.length <= FEW_FILES;
  let small: Promise<void> | undefined;

  /** Learns which contents the cache has. */
  async function findSizes(): Promise<void> {
    const output = await gitText(
      ["cat-file", "--batch-check", "--batch-all-objects", "--unordered"],
      { cwd },
      options,
    );
    sizes = new Map(
      [...output.matchAll(/^(\w+) blob (\d+)$/gm)].map(([, id = "", size]) => [id, Number(size)]),
    );
  }

  async function fetchAbsent(wanted: readonly string[]): Promise<void> {
    const absent = (): string[] => wanted.filter((id) => !sizes.has(id));
    // A cache with any contents has had its small files.
    if (isFew && sizes.size === 0) small ??= remote.fetchSmall().then(findSizes);
    await small;
    if (absent().length === 0) return;
    const lacking = await remote.fetchBlobs(absent());
    await findSizes();
    const lost = absent().find((id) => !lacking.includes(id));
    if (lost) throw new GitFailure(`object ${lost} was fetched, and cannot be read`);
  }

  async function load(paths: readonly string[]): Promise<void> {
    const wanted = unique(paths.flatMap((path) => ids.get(path) ?? [])).filter((id) => !contents.has(id));
    if (wanted.length === 0) return;
    await fetchAbsent(wanted);
    for (const path of paths) enforceLimit("fileBytes", sizes.get(ids.get(path) ?? "") ?? 0, path);
    // Reading a few more files costs less than starting git again for them.
    const ahead = isFew
      ? [...ids.values()].filter((id) => !contents.has(id) && (sizes.get(id) ?? 0) <= SMALL_BYTES)
      : [];
    const present = mapOf([...wanted, ...ahead], (id) => sizes.get(id));
    const batches = inBatches(present, BATCH_BYTES, ([, size]) => size);
    for (const together of inBatches(batches, BATCHES_AT_ONCE, () => 1))
      await allInOrder(together.map(loadBatch));
    const lost = wanted.find((id) => present.has(id) && !contents.has(id));
    if (lost) throw new GitFailure(`object ${lost} has gone from the cache`);
  }

  async function loadBatch(batch: readonly (readonly [id: string, size: number])[]): Promise<void> {
    const input = batch.map(([id]) => `${id}\n`).join("");
    const size = batch.reduce((sum, [, own]) => sum + own + MAX_HEADER_BYTES, 0);
    // The output goes straight into one buffer. simple-git would hold it twice while it joins the pieces.
    const output = Buffer.allocUnsafeSlow(size);
    let end = 0;
    await gitText(["cat-file", "--batch", "--buffer"], { cwd, input }, options, (piece) => {
      end += piece.copy(output, end);
    });
    for (const [id, bytes] of splitBatch(output.subarray(0, end))) contents.set(id, verified(id, bytes));
  }

  async function read(paths: readonly string[]): Promise<Map<string, Uint8Array>> {
    await load(paths).catch((error: unknown) => {
      // The caller may fetch the commit anew, and ask again.
      [sizes, small] = [new Map(), undefined];
      throw error;
    });
    return mapOf(paths, (path) => contents.get(ids.get(path) ?? ""));
  }

  async function submodules(): Promise<Submodule[]> {
    const list = links.size > 0 ? (await read([".gitmodules"])).get(".gitmodules") : undefined;
    return submodulesIn(list ?? new Uint8Array(), links, remote.url);
  }

  const files = new Map(sortBy(blobs, ({ path }) => path).map(({ path, mode }) => [path, mode]));
  return { files, read, submodules };
}

/** Each object comes as `<id> blob <size>`, a newline, its bytes and another newline. */
function* splitBatch(output: Buffer): Generator<[id: string, bytes: Uint8Array]> {
  for (let offset = 0, end = output.indexOf(10); end !== -1; end = output.indexOf(10, offset)) {
    const [id = "", type, size] = output.toString("latin1", offset, end).split(" ");
    offset = end + 1;
    if (type !== "blob") continue;
    yield [id, output.subarray(offset, offset + Number(size))];
    offset += Number(size) + 1;
  }
}

/** git compares content with its id when it fetches, but not when it reads. */
function verified(id: string, bytes: Uint8Array): Uint8Array {
  const hash = createHash(id.length === 64 ? "sha256" : "sha1")
    .update(`blob ${bytes.length}\0`)
    .update(bytes);
  if (hash.digest("hex") !== id) throw new GitFailure(`object ${id} does not match its content`);
  return bytes;
}
