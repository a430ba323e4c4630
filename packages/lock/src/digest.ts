import { unique } from "@palm/core/internal";
import { hashValue, sha256 } from "@palm/core/internal/hash";
import type { LockEntry, LockedBaseline } from "./lock";

/** Renderer revision 1 recorded no `digest`, nor the links that an entry was written `through`. @beta */
export function isFromRendererOne({ renderer }: Pick<LockEntry, "renderer">): boolean {
  return renderer === 1;
}

/** The `digest` that an entry's inputs and outputs call for. @beta */
export function digestOfEntry({ inputs, renderer, outputs }: LockEntry): string | undefined {
  if (isFromRendererOne({ renderer }) || outputs.length === 0) return undefined;
  const lines = outputs.map((output) => {
    const rest = output.type === "file" ? output.executable : `${output.at} ${output.id}`;
    return `${output.path} ${output.hash} ${rest}`;
  });
  return sha256([inputs, ...unique(lines).sort()].join("\n"));
}

/** Whether an entry lists just the outputs that were rendered from its inputs. @beta */
export function hasValidDigest(entry: LockEntry): boolean {
  return entry.digest === digestOfEntry(entry);
}

/** The `digest` that a baseline's other fields call for. @beta */
export function digestOfBaseline({
  name,
  chain,
  pin,
  root,
  manifest,
  patches,
}: Omit<LockedBaseline, "digest">): string {
  return hashValue({ name, chain, pin, root, manifest, patches });
}
