import { KINDS, nearest, PalmError } from "@palm/core/internal";
import type { Context } from "../context";
import { tokensOf } from "../inventory/tokens";
import { summariser } from "../plan/items";
import type { Item } from "../report";
import { versionOf } from "../resolve/sources";
import { checkRequest } from "../scope/request";
import { inScope } from "../scope/scope";
import { parseKind } from "../selector";
import { detectedTargets } from "../workspace/targets";
import { inWorkspace, openWorkspace } from "../workspace/workspace";

/** An entity as the lock has it. */
export interface Installed extends Omit<Item, "status"> {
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
  return inScope(context, { run: "list" }, (scope) => {
    if (kindWord !== undefined && kind === undefined) {
      const words = [...KINDS, "sources", "targets"];
      throw new PalmError("E_USAGE", `There is no kind "${kindWord}". Use one of: ${words.join(", ")}.`, {
        next: { names: nearest(kindWord, words, 1) },
      });
    }

    const workspace = openWorkspace(scope);
    const summarise = summariser(workspace);
    return workspace.lock.entries
      .filter((entry) => (kind ?? entry.kind) === entry.kind)
      .map((entry) => ({ ...summarise(entry), ...(tokens && { tokens: tokensOf(workspace, entry) }) }));
  });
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
}

/** The sources in `palm.yaml`, with their pins. */
export async function listSources(context: Context): Promise<DeclaredSource[]> {
  return inWorkspace(context, { run: "list sources" }, ({ manifest, lock }) => {
    return (manifest?.sources ?? []).map(({ name, ref }) => {
      const pin = lock.sources.get(name);
      const entries = lock.entries.filter(({ source }) => source === name).length;
      return { name, url: pin?.url, ref, version: versionOf(pin), commit: pin?.commit, entries };
    });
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
