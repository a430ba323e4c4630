import { encode } from "@palm/core/internal";
import { hashText } from "@palm/core/internal/hash";
import { bridgeAt, holdsShipped } from "../scope/bridges";
import type { Scope } from "../scope/scope";
import type { Claim } from "../workspace/claims";
import type { Workspace } from "../workspace/workspace";

/** Every entry that needs a bridge wants this palm's, whichever it was installed with. */
export function withTodaysBridge(scope: Scope, claim: Claim): Claim {
  const { locked, isProgram, isHeld } = claim;
  const bridge = isProgram && !isHeld ? bridgeAt(scope, locked.path) : undefined;
  if (!bridge) return claim;
  const output = { type: "file", path: locked.path, bytes: encode(bridge.text), executable: false } as const;
  return { ...claim, output, locked: { ...locked, hash: hashText(output.bytes) } };
}

/** A bridge that palm has shipped is palm's to replace, whatever the lock says of it. */
export function shippedBridge({ scope, disk }: Workspace, claim: Claim): Claim[] {
  const { locked, real, isProgram, isHeld } = claim;
  const bridge = isProgram && !isHeld ? bridgeAt(scope, locked.path) : undefined;
  const state = bridge && holdsShipped(bridge, real) ? disk.state(real) : undefined;
  return state?.type === "file"
    ? [{ ...claim, locked: { ...locked, hash: state.textHash, adopted: false } }]
    : [];
}
