import { info, label, type Note } from "@palm/core/internal";
import { type Manifest, withEntries, withSource } from "@palm/manifest";
import { isShippedOff } from "@palm/targets";
import { commandLine } from "../scope/scope";
import { asOwnEntry, lockedKey } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import type { Built } from "./render-entry";
/** Switches off, in the manifest, each new server that its source ships switched off. From then on the user decides. */
export function withShippedOff(
  { scope, lock }: Workspace,
  start: Manifest,
  built: readonly Built[],
): { manifest: Manifest; notes: Note[] } {
  const installed = new Set(lock.entries.map(lockedKey));
  const off = built.filter(
    ({ wanted, entity }) =>
      entity?.kind === "mcp" && isShippedOff(entity) && !wanted.entry.enabled && !installed.has(wanted.key),
  );
  const manifest = off.reduce((rest, { wanted }) => {
    const source = rest.sources.find(({ name }) => name === wanted.source.name) ?? wanted.source;
    return withSource(rest, withEntries(source, [{ ...asOwnEntry(wanted), enabled: false }]));
  }, start);
  const notes = off.map(({ entry }) =>
    info("manual-step", "Its source ships it disabled, so it is installed that way. To switch it on:", {
      entity: label(entry),
      hint: commandLine(scope, ["enable", label(entry)]),
    }),
  );
  return { manifest, notes };
}
