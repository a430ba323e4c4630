import { Stopped, uniqueBy } from "@palm/core/internal";
import type { Change } from "@palm/disk/internal";
import { AGAIN, pasted, spell } from "../hints";
import { isInside } from "../scope/paths";
import { describeLink, type ForeignLink, unlinkCommand } from "../workspace/links";
import type { Workspace } from "../workspace/workspace";
import type { Step } from "./steps";

/** Stops a run that would change anything behind a foreign link. `--force` does not lift this, since the link can go. */
export function assertStaysOutOf(
  { scope, disk }: Workspace,
  links: readonly ForeignLink[],
  { steps, changes }: { steps: readonly Step[]; changes: readonly Change[] },
): void {
  const hit = links.filter(({ zone, source }) => {
    // A source's own file must not be recorded as an output either.
    const matters = ({ verdict, last }: Step): boolean =>
      verdict === "conflict" || (verdict === "adopt" && source !== undefined && !last);
    const paths = [
      ...changes.map(({ path }) => path),
      ...steps.filter(matters).map(({ claim }) => claim.real),
    ];
    return paths.some((path) => isInside(zone, path));
  });
  if (hit.length === 0) return;
  const lines = uniqueBy(hit, ({ link }) => link).map((link) => `! ${describeLink(disk, link)}`);
  const moved = hit.some(({ isAbove, source }) => isAbove && !source)
    ? ["If you only moved palm's files there, delete them and install again. Otherwise:"]
    : [];
  const say = (wasWritten: string): string =>
    [
      `This would change files of yours through a link. Nothing ${wasWritten}.`,
      ...lines,
      ...moved,
      "Remove the link, which keeps what it leads to:",
    ].join("\n");
  const next = { ...AGAIN, dryRun: scope.call.dryRun };
  throw new Stopped("E_CONFLICT", say, {
    hint: pasted(scope, unlinkCommand(scope, hit), spell(scope, next)),
    next,
  });
}
