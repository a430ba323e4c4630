import { KINDS, label, nearest, PalmError, unique } from "@palm/core/internal";
import type { Context } from "../context";
import { tokensOf } from "../inventory/tokens";
import { summariser } from "../plan/items";
import { personalSwitches, type SwitchOutcome } from "../plan/personal-switches";
import type { Item } from "../report";
import { versionOf } from "../resolve/pins";
import { checkRequest } from "../scope/request";
import { inScope } from "../scope/scope";
import { parseKind } from "../selector";
import { baselinesOf } from "../workspace/layers";
import { inWorkspace, openPersonal } from "../workspace/personal";
import { hasPersonalLayer } from "../workspace/personal-outputs";
import { detectedTargets } from "../workspace/targets";
import { openWorkspace, type Workspace } from "../workspace/workspace";

/** An entity as the lock has it. */
export interface Installed extends Omit<Item, "status"> {
  /** Set when the personal layer switches it off: the targets in which that holds. */
  offForYou?: string[];
  /** When asked for: roughly how many tokens it adds to every prompt. */
  tokens?: number;
}

/** What is installed, from the lock alone. `tokens` reads the installed files too. */
export async function listInstalled(
  context: Context,
  kindWord?: string,
  { tokens = false } = {},
): Promise<Installed[]> {
  checkRequest({ kind: kindWord });
  const kind = kindWord === undefined ? undefined : parseKind(kindWord);
  return inScope(context, { run: "list" }, async (scope) => {
    if (kindWord !== undefined && kind === undefined) {
      const words = [...KINDS, "sources", "targets"];
      throw new PalmError("E_USAGE", `There is no kind "${kindWord}". Use one of: ${words.join(", ")}.`, {
        next: { names: nearest(kindWord, words, 1) },
      });
    }

    const project = openWorkspace(scope);
    const personal = context.local || hasPersonalLayer(scope) ? await openPersonal(project) : undefined;
    const off = personal ? personalSwitches(personal) : [];
    const listed = (workspace: Workspace): Installed[] => {
      const summarise = summariser(workspace);
      return workspace.lock.entries
        .filter((entry) => (kind ?? entry.kind) === entry.kind)
        .map((entry) => ({
          ...summarise(entry),
          offForYou: workspace === project ? offIn(off, label(entry)) : undefined,
          ...(tokens && { tokens: tokensOf(workspace, entry) }),
        }));
    };
    const teams = listed(project).filter(({ offForYou }) => !context.local || offForYou);
    return [...teams, ...(personal ? listed(personal) : [])];
  });
}

function offIn(outcomes: readonly SwitchOutcome[], entity: string): string[] | undefined {
  const own = outcomes.filter(({ item, claim, note }) =>
    [item.name, claim?.owner, note?.entity].includes(entity),
  );
  const staysOn = own.flatMap(({ target, note }) => (note ? target : []));
  return own.length > 0
    ? unique(own.map(({ target }) => target)).filter((id) => !staysOn.includes(id))
    : undefined;
}

/** A source in `palm.yaml`. */
export interface DeclaredSource {
  name: string;
  url?: string;
  ref?: string;
  version?: string;
  commit?: string;
  /** How many entities are installed from it. */
  entries: number;
  /** It is a baseline, and `entries` is how many it names. */
  baseline?: boolean;
}

/** The sources in `palm.yaml`, with their pins. */
export async function listSources(context: Context): Promise<DeclaredSource[]> {
  return inWorkspace(context, { run: "list sources" }, ({ scope, manifest, lock, layers }) => {
    const baselines = baselinesOf(layers).map(({ locked: { name, pin } }, index) => {
      const entries = layers[index]?.manifest?.sources.flatMap((source) => source.entries).length ?? 0;
      return {
        name,
        url: pin?.url,
        ref: pin?.ref,
        version: versionOf(pin),
        commit: pin?.commit,
        entries,
        baseline: true,
      };
    });
    const declared = (manifest?.sources ?? [])
      .filter(({ entries }) => !scope.isPersonal || entries.length > 0)
      .map(({ name, ref }) => {
        const pin = lock.sources.get(name);
        const entries = lock.entries.filter(({ source }) => source === name).length;
        return { name, url: pin?.url, ref, version: versionOf(pin), commit: pin?.commit, entries };
      });
    return [...baselines, ...declared];
  });
}

/** A harness that palm can write for. */
export interface KnownTarget {
  /** The id. */
  name: string;
  title: string;
  /** Whether `palm.yaml` has it. */
  enabled: boolean;
  detected: boolean;
}

/** Every harness that palm knows, and whether it is in use here. */
export async function listTargets(context: Context): Promise<KnownTarget[]> {
  return inWorkspace(context, { run: "list targets", anywhere: true }, ({ scope, manifest }) => {
    const enabled = manifest?.targets ?? [];
    const { ids } = detectedTargets(scope);
    return scope.adapters.map(({ id, name }) => ({
      name: id,
      title: name,
      enabled: enabled.includes(id),
      detected: ids.includes(id),
    }));
  });
}
