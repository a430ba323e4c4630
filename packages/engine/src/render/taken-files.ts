import { filled, isSameJson, label, unique, warning } from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import { render } from "@palm/targets";
import { allLocationsFor, renderOptions } from "../scope/site";
import { companionsOf } from "../workspace/companions";
import type { Wanted } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import { lockOutputs } from "./digests";
import type { Built } from "./render-entry";

// A personal entry goes around the shared files that are the team's. Its lock entry names them, so that it is placed
// anew when the team takes one up or lets one go.

function takenFor({ scope, team }: Workspace, { targets }: Wanted, entry: LockEntry): string[] | undefined {
  const shared = team ? allLocationsFor(scope, entry, targets).filter(({ type }) => type === "fragment") : [];
  return filled(
    unique(shared.map(({ path }) => path))
      .filter((path) => team?.isTaken(path))
      .sort(),
  );
}

export function hasOtherPlaces(workspace: Workspace, wanted: Wanted, entry: LockEntry): boolean {
  return !isSameJson(takenFor(workspace, wanted, entry), entry.avoids);
}

/** Records those files, and warns where one would have held a restriction. */
export function withTakenFiles(workspace: Workspace, built: Built): Built {
  const { scope, site } = workspace;
  const { wanted, entry, entity, outputs = [] } = built;
  const avoids = takenFor(workspace, wanted, entry);
  if (!avoids || !entity) return built;
  const whole = render(entity, {
    ...renderOptions({ ...site, adapters: scope.adapters }, wanted.targets, entry),
    ...wanted.options,
    as: entry.name,
  });
  const companionsAt = companionsOf(scope, entry);
  const isWritten = (id: string): boolean =>
    allLocationsFor(scope, entry, [id]).some(
      ({ path, companion }) => !companion && outputs.some((output) => output.path.startsWith(path)),
    );
  const notes = lockOutputs(whole.outputs.filter(({ path }) => avoids.includes(path)))
    .flatMap(companionsAt)
    .filter(({ target }) => isWritten(target.id))
    .map(({ target, path }) =>
      warning("widened", `Its limits do not hold, since that would change ${path}, which is the team's.`, {
        entity: label(entry),
        target: target.id,
      }),
    );
  return { ...built, entry: { ...entry, avoids }, notes: [...built.notes, ...notes] };
}
