import { createHash } from "node:crypto";
import {
  allInOrder,
  enforceLimit,
  inBatches,
  type LfsPointer,
  PalmError,
  readLfsPointer,
  type UnfetchedPointer,
} from "@palm/core/internal";
import type { RepositoryCache } from "../cache";
import { gitSaid, RemoteError } from "./failures";
import type { Remote } from "./remote";

const FILES_AT_ONCE = 4;

/** The failures that concern only the entities with such a file. Any other ends the run. */
const REASONS: readonly { said: RegExp; reason: string; isLost?: boolean }[] = [
  { said: /'lfs' is not a git command/, reason: "git-lfs is not installed. Install it" },
  {
    said: /\[404\]|\[410\]|does not exist|not found|missing object/i,
    reason:
      "the repository's LFS server does not have it. Ask its author to push it, or name the right server in git's lfs.url",
    isLost: true,
  },
];

/** Puts the content in place of each Git LFS pointer. A pointer that has to stay refuses its entity later. */
export async function withLargeFiles(
  contents: Map<string, Uint8Array>,
  remote: Remote,
  cache: RepositoryCache,
): Promise<Map<string, Uint8Array>> {
  async function load(path: string, pointer: LfsPointer, text: Uint8Array): Promise<UnfetchedPointer> {
    enforceLimit("fileBytes", pointer.size, path);
    const saved = cache.savedLargeFile(pointer.id);
    if (saved && matches(saved, pointer)) return saved;
    try {
      // An empty repository has no `.lfsconfig`, so a source cannot name the server that palm talks to.
      // It is deleted afterwards, since git-lfs logs its environment there, with any login that was typed.
      const bytes = await cache.borrow(40, (cwd) => remote.fetchLargeFile(cwd, pointer));
      if (!matches(bytes, pointer))
        throw new PalmError("E_SOURCE", `Git LFS gave other content for ${path} than its pointer names.`);
      cache.saveLargeFile(pointer.id, bytes);
      return bytes;
    } catch (error) {
      const { reason, isLost } = REASONS.find(({ said }) => gitSaid(error, said)) ?? {};
      if (reason) return Object.assign(Uint8Array.from(text), { reason, isLost });
      if (!(error instanceof RemoteError)) throw error;
      throw new PalmError(error.code, `Git LFS could not fetch ${path}. ${error.message}`, error);
    }
  }

  const pointers = [...contents].flatMap(([path, text]) => {
    const pointer = readLfsPointer(text);
    return pointer ? [{ path, pointer, text }] : [];
  });
  for (const batch of inBatches(pointers, FILES_AT_ONCE, () => 1)) {
    await allInOrder(
      batch.map(async ({ path, pointer, text }) => contents.set(path, await load(path, pointer, text))),
    );
  }
  return contents;
}

function matches(bytes: Uint8Array, { id }: LfsPointer): boolean {
  return createHash("sha256").update(bytes).digest("hex") === id;
}
