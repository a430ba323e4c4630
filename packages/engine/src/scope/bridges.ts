import { cached, unique } from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { type BridgeFile, filesOf, isShipped } from "@palm/targets";
import { textAt } from "./disk-view";
import type { Site } from "./site";

/** A bridge belongs to palm. An entry's line for one says only that the entry needs it. */
export function bridgeAt(
  { name, adapters }: Pick<Site, "name" | "adapters">,
  path: string,
): BridgeFile | undefined {
  return cached(filesByAdapters, adapters, () => bridgeFiles(adapters)).find(
    ({ places }) => places[name] === path,
  );
}

/** `bridgeAt` is asked about each output of each program. */
const filesByAdapters = new WeakMap<Site["adapters"], BridgeFile[]>();

export function bridgeFiles(adapters: Site["adapters"]): BridgeFile[] {
  return unique(adapters.flatMap(({ hooks }) => filesOf(hooks?.bridge)));
}

/** Whether a file is a version of a bridge that palm has shipped. A lock can be edited to match any other. */
export function holdsShipped(bridge: BridgeFile, real: string): boolean {
  return isShipped(bridge, textAt(real), sha256);
}
