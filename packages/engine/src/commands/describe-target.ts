import { ENTITY_KINDS, type EntityKind, type ScopeName } from "@palm/core/internal";
import { exists } from "@palm/disk/internal";
import { placementsOf, switchesIn, type Target } from "@palm/targets";
import type { Context } from "../context";
import { subfoldersFor } from "../render/placing";
import { checkRequest } from "../scope/request";
import { inScope, locate, show, targetsOf } from "../scope/scope";
import { checkTargets } from "../workspace/targets";
import { openWorkspace } from "../workspace/workspace";

/** Where one harness keeps each kind. */
export interface TargetDescription {
  /** The id. */
  name: string;
  title: string;
  checked: string;
  /** `<n>` stands for an entity's name. */
  places: { kind: EntityKind; scope: ScopeName; paths: string[]; skipped?: string }[];
}

/** Where a harness's files go on this machine, with every override applied. */
export async function describeTarget(context: Context, id: string): Promise<TargetDescription> {
  const { targets: ids } = checkRequest({ targets: [id] });
  return inScope(context, { run: "describe target", targets: ids, anywhere: true }, (scope) => {
    const target = targetsOf(scope, checkTargets(scope, ids))[0] as Target;
    const { manifest } = openWorkspace(scope);
    const targets = targetsOf(scope, [id, ...(manifest?.targets ?? [])]);
    const places = (["project", "global"] as const).flatMap((scopeName) =>
      ENTITY_KINDS.map((kind) => {
        const where = { targets, kind, scope: scopeName };
        const machine = {
          switches: switchesIn(context.env, where),
          subfolders: subfoldersFor({ ...scope, name: scopeName }, { entry: { kind }, targets: [id] }),
          exists: (path: string) => exists(locate(scope, path)),
        };
        const { paths, skipped } = placementsOf(target, {
          ...where,
          machine,
          bridgeHooks: manifest?.bridgeHooks,
        });
        return { kind, scope: scopeName, paths: paths.map((path) => show(scope, path)), skipped };
      }),
    );
    return { name: id, title: target.name, checked: target.checked, places };
  });
}
