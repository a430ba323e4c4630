import { asObject, decode, isAsset, label, type Output, quietly, unique } from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import { addressesOf, definitionOf, embeddedAddresses } from "@palm/targets";
import { type Breach, hasServerPolicy, serverBreach } from "../resolve/policy";
import { textAt } from "../scope/disk-view";
import { locationsFor, readersAmong } from "../scope/site";
import { claimsOf, findFragment } from "../workspace/claims";
import type { Workspace } from "../workspace/workspace";

/** The remote servers of these entries that the policy refuses. An entry that was not rendered is read from the disk. */
export function serverBreaches(
  workspace: Workspace,
  entries: readonly { entry: LockEntry; outputs?: Output[] }[],
): Breach[] {
  if (!hasServerPolicy(workspace)) return [];
  return entries.flatMap(({ entry, outputs }) => {
    const messages = addressesIn(workspace, entry, outputs).flatMap(
      (url) => serverBreach(workspace, url) ?? [],
    );
    return unique(messages).map((message) => ({ message, entity: label(entry) }));
  });
}

function addressesIn(workspace: Workspace, entry: LockEntry, outputs: Output[] | undefined): string[] {
  const { scope, disk } = workspace;
  if (entry.kind === "mcp") {
    const readersOf = readersAmong(locationsFor(scope, entry));
    return claimsOf(workspace, entry, { outputs }).flatMap((claim) => {
      const value =
        claim.output?.type === "fragment"
          ? claim.output.value
          : quietly(() => findFragment(claim, disk)?.value);
      return addressesOf(asObject(definitionOf(value ?? null, readersOf(claim.locked.path))));
    });
  }
  return entry.outputs.flatMap(({ type, path }, index) => {
    const output = outputs?.[index];
    const read = (): string => (output?.type === "file" ? decode(output.bytes) : textAt(disk.real(path)));
    return type === "file" && !isAsset(path) ? embeddedAddresses(entry.kind, path, read) : [];
  });
}
