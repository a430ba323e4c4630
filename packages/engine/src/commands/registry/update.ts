import {
  allInOrder,
  attempt,
  cached,
  label,
  type Note,
  PalmError,
  settled,
  warning,
} from "@palm/core/internal";
import { type Entry, INLINE_SOURCE } from "@palm/manifest";
import { isNewer } from "@palm/sources/internal";
import type { Context } from "../../context";
import { spell } from "../../hints";
import { fetchEntry, type RegistryEntry, statusText } from "../../registry/entry";
import { parseRelease, type Release, releaseOf, spellRelease } from "../../registry/name";
import type { ServerMove } from "../../report";
import { policyError, serverBreach } from "../../resolve/policy";
import { type ManifestEdit, putting } from "../../workspace/edits";
import { sourceNamed } from "../../workspace/layers";
import type { Workspace } from "../../workspace/workspace";
import { anewError, carriedOver, serverOf } from "./carry-over";
import { type AskInput, assertNotDeleted, createAskInput, type Defined, define } from "./define";

/** A server in the manifest that came from the registry. */
export interface Tracked {
  entry: Entry;
  installed: Release;
}

/** Splits some names into this layer's servers from the registry, and the others. With none, all such servers. A baseline's move with it. */
export function pickServers(
  { layers, manifest }: Workspace,
  names: readonly string[],
): { servers: Tracked[]; others: string[] } {
  const all = (sourceNamed(layers.at(-1)?.manifest, INLINE_SOURCE)?.entries ?? []).flatMap((entry) => {
    const installed = releaseOf(entry);
    return installed ? { entry, installed } : [];
  });
  const means = (name: string, { entry, installed }: Tracked): boolean =>
    !sourceNamed(manifest, name) && [entry.name, label(entry), installed.name].includes(name);
  return {
    servers: all.filter((server) => names.length === 0 || names.some((name) => means(name, server))),
    others: names.filter((name) => !all.some((server) => means(name, server))),
  };
}

/** What the registry has of an installed server. */
export interface KnownVersions {
  /** Undefined where the registry has lost the installed version. */
  current?: RegistryEntry;
  /** Where an update goes, which may be the installed version. */
  wanted: RegistryEntry;
}

const FAILURES = [
  "E_NETWORK",
  "E_NOT_FOUND",
  "E_PARSE",
  "E_LIMIT",
  "E_USAGE",
  "E_UNSAFE",
  "E_CONFLICT",
  "E_POLICY",
  "E_NON_INTERACTIVE",
] as const;

/** Asks for both versions at once, so that a slow registry costs one timeout. */
export async function knownVersions(
  context: Context,
  installed: Release,
  version = "latest",
): Promise<KnownVersions | PalmError> {
  const [current, asked] = await Promise.all([
    settled(fetchEntry(context, installed), FAILURES),
    settled(fetchEntry(context, { ...installed, version }), FAILURES),
  ]);
  if (asked instanceof PalmError) return asked;
  if (current instanceof PalmError) return current.code === "E_NOT_FOUND" ? { wanted: asked } : current;
  const isAhead = current.status !== "deleted" && isNewer(current.version, asked.version);
  const stays = version === "latest" && (isAhead || asked.status === "deleted");
  return { current, wanted: stays ? current : asked };
}

export interface ServerUpdates {
  edits: ManifestEdit[];
  notes: Note[];
  moves: ServerMove[];
  /** Of a server that stays as it is. */
  failure?: PalmError;
}

/** Gives the function that moves servers. What it has fetched and been told outlives a plan. */
export function createServerUpdater(
  context: Context,
): (workspace: Workspace, servers: readonly Tracked[], to?: string) => Promise<ServerUpdates> {
  const standings = new Map<string, Promise<KnownVersions | PalmError>>();
  const ask = createAskInput(context);
  return async (workspace, servers, to) => {
    if (to !== undefined && servers.some(({ installed }) => !parseRelease(`${installed.name}@${to}`)))
      throw new PalmError("E_USAGE", "For a server from the MCP registry, --to is an exact version.", {
        next: { run: "outdated" },
      });
    const found = await allInOrder(
      servers.map(({ installed }) =>
        cached(standings, spellRelease(installed), () => knownVersions(context, installed, to)),
      ),
    );
    const updates: ServerUpdates = { edits: [], notes: [], moves: [] };
    for (const [index, server] of servers.entries()) {
      const { entry, installed } = server;
      const standing = found[index] as KnownVersions | PalmError;
      const entity = label(entry);
      const staying = (error: PalmError): void => {
        const hint = error.next.length > 0 ? spell(workspace.scope, ...error.next) : undefined;
        updates.notes.push(
          warning("out-of-date", `It stays at ${installed.version}. ${error.message}`, { entity, hint }),
        );
        updates.failure ??= error;
      };
      if (standing instanceof PalmError) staying(standing);
      else if (standing.wanted.version === installed.version) {
        const status = statusText(standing.wanted);
        if (status) updates.notes.push(warning("deprecated", status, { entity }));
      } else {
        const next = await settled(moved(workspace, server, standing, ask), FAILURES);
        if (next instanceof PalmError) staying(next);
        else {
          updates.edits.push(putting(workspace, INLINE_SOURCE, [next.entry]));
          updates.notes.push(...next.notes);
          const url = next.url === entry.definition?.url ? undefined : next.url;
          updates.moves.push({
            name: entry.name,
            registry: installed.name,
            from: installed.version,
            to: standing.wanted.version,
            url,
          });
        }
      }
    }
    return updates;
  };
}

async function moved(
  workspace: Workspace,
  { entry: before, installed }: Tracked,
  { current, wanted: release }: KnownVersions,
  ask: AskInput,
): Promise<Defined> {
  assertNotDeleted(release);
  const { name } = before;
  const server = serverOf(before);
  const carried = attempt(() => carriedOver(before, current, release));
  if (carried instanceof PalmError) throw anewError(carried, release, name);
  const next = await define(
    workspace.scope,
    { name, release, ...carried, literal: server.literal ?? [], before },
    ask,
  );
  if (next.failure) throw next.failure;
  const breach = next.url && serverBreach(workspace, next.url);
  if (breach) throw policyError([{ message: breach }]);
  const lost = `The registry has lost ${installed.version}, so palm kept each value that ${release.version} does not explain. Check them in palm.yaml.`;
  return current
    ? next
    : { ...next, notes: [...next.notes, warning("kept", lost, { entity: label(before) })] };
}
