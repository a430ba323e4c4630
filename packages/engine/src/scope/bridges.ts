import { decode } from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { readBytes } from "@palm/disk/internal";
import { type Bridge, isShipped } from "@palm/targets";
import type { Site } from "./site";

/** A bridge belongs to palm. An entry's line for one says only that the entry needs it. */
export function bridgeAt(
  { name, adapters }: Pick<Site, "name" | "adapters">,
  path: string,
): Bridge | undefined {
  return adapters.find(({ hooks }) => hooks?.bridge?.places[name] === path)?.hooks?.bridge;
}

/** Whether a file is a version of a bridge that palm has shipped. A lock can be edited to match any other. */
export function holdsShipped(bridge: Bridge, real: string): boolean {
  return isShipped(bridge, decode(readBytes(real) ?? new Uint8Array()), sha256);
}
