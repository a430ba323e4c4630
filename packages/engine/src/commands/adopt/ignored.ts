import { info, label, PalmError, someOf, unique } from "@palm/core/internal";
import { ignoredAmong } from "../../scope/ignored";
import type { Workspace } from "../../workspace/workspace";
import type { Adoption } from "./adoption";
import type { Copy } from "./choose";

/** An adoption without the files that git ignores, which stay where they are. It is refused if its main file is one. */
export async function withoutIgnoredFiles(
  { scope, disk, last }: Workspace,
  adoption: Adoption,
  [thing]: Copy,
): Promise<Adoption> {
  const { real, inConfig, owner } = thing;
  // What palm wrote holds nothing private, even where a team keeps it out of git.
  const generated = new Set(owner && last.claims(owner).map((claim) => claim.real));
  const origins = [...(inConfig ? [] : [real]), ...adoption.files.flatMap(({ from }) => from ?? [])];
  const ignored = await ignoredAmong(
    scope,
    unique(origins).filter((path) => !generated.has(path)),
  );
  if (ignored.has(real)) {
    const message = `Git ignores ${disk.show(real)}, and adopting it would copy it to places that git tracks. If it is for the team, narrow the rule or add it with git add --force.`;
    throw new PalmError("E_CONFLICT", message);
  }
  if (ignored.size === 0) return adoption;
  const left = `Left what git ignores where it is: ${someOf([...ignored].map(disk.show))}.`;
  return {
    ...adoption,
    files: adoption.files.filter(({ from = "" }) => !ignored.has(from)),
    notes: [...adoption.notes, info("kept", left, { entity: label(adoption.entry) })],
  };
}
