import { encode, type FileOutput, groupBy, type Output, sortBy } from "@palm/core/internal";
import { putFragments } from "@palm/merge";
import type { Machine } from "@palm/targets";

/** A file as an install into an empty project would write it. */
export interface PreviewFile {
  target: string;
  /** From the project's root. One in the home folder starts with `~/`. */
  path: string;
  bytes: Uint8Array;
  executable: boolean;
}

/** Everything that one target gets, with the fragments of each shared file put together. */
export function filesOf({ homePath }: Machine, target: string, outputs: readonly Output[]): PreviewFile[] {
  const files = [...groupBy(outputs, ({ path }) => path)].map(
    ([path, [first, ...rest]]): Pick<FileOutput, "path" | "bytes" | "executable"> => {
      if (first.type === "file") return first;
      const fragments = [first, ...rest].filter((output) => output.type === "fragment");
      return { path, bytes: encode(putFragments("", fragments)), executable: false };
    },
  );
  return sortBy(
    files.map(({ path, bytes, executable }) => ({ target, path: homePath(path), bytes, executable })),
    ({ path }) => path,
  );
}
