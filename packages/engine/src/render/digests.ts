import type { Examined } from "@palm/consent";
import { cached, decode, type Output, type Skill, toPointer } from "@palm/core/internal";
import { hashText, hashValue, sha256 } from "@palm/core/internal/hash";
import type { LockedOutput } from "@palm/lock";
import { hashOf, identityOf } from "@palm/merge";
import { isExact } from "../scope/assets";

/** A skill's copies share their bytes. */
const hashes = new WeakMap<Uint8Array, string>();

/** Outputs as the lock records them: by hash, never by content. */
export function lockOutputs(outputs: readonly Output[]): LockedOutput[] {
  return outputs.map((output) => {
    const { type, path } = output;
    if (type === "fragment")
      return { type, path, at: toPointer(output.container.at), id: identityOf(output), hash: hashOf(output) };
    const { bytes, executable, folder } = output;
    const isCrlfCheckout = (): boolean =>
      outputs.some(
        (other) =>
          other.type === "file" &&
          other.path === `${folder}/SKILL.md` &&
          decode(other.bytes).includes("\r\n"),
      );
    const hash = isExact(output, isCrlfCheckout)
      ? sha256(bytes)
      : cached(hashes, bytes, () => hashText(bytes));
    return { type: "file", path, hash, executable, folder };
  });
}

/** Stands in for a commit where the source is a folder. Line ends of text do not count. */
export function digestOf({ entity, program, assets = [] }: Examined): string {
  const digests = (files: Skill["files"]): unknown =>
    files.map(({ path, bytes, executable }) => [path, hashText(bytes), executable]);
  const content =
    "files" in entity ? digests(entity.files) : "original" in entity ? hashText(entity.original) : entity;
  return hashValue([entity.path, content, program?.exec.hash, digests(assets)]);
}
