import { Stopped } from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { bytesAt } from "./read";

/** Another program changed a file after the plan read it. Nothing was written; plan again. */
export class StalePlan extends Stopped {
  constructor(readonly path: string) {
    super("E_CONFLICT", (wasWritten) => `${path} keeps changing while palm works. Nothing ${wasWritten}.`);
  }
}

/** Gives the bytes of a file, which must still have the hash that was seen. */
export function verify(path: string, expect: string | undefined): Uint8Array | undefined {
  const bytes = bytesAt(path);
  if ((bytes && sha256(bytes)) !== expect) throw new StalePlan(path);
  return bytes;
}
