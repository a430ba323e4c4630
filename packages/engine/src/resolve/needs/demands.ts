import { PalmError, unique } from "@palm/core/internal";
import type { Offer } from "@palm/discover/internal";
import type { LockedNeed } from "@palm/lock";
import { isInAll, rangeIn, readTag, tagsOfPackage } from "@palm/sources/internal";
import type { IndirectSource, Provider } from "../../workspace/dependencies";
import type { Resolver } from "../indirect";
import { assertAllowed } from "../policy";

/** One plugin's need, with the way by which the manifest leads to that plugin. */
export interface Demand extends LockedNeed {
  chain: string;
}

/** A plugin that declares dependencies. `catalog` is where it looks for plugins, and `home` has its files. */
export interface Dependent {
  catalog: IndirectSource;
  home: IndirectSource;
  offer: Offer;
  marketplace?: { name?: string; trusts: string[] };
}

/** `hostRef` is the tag for a plugin that its marketplace points to. `catalog` is where its own dependencies are. */
export type Chosen = Provider & { catalog: IndirectSource; hostRef?: string };

/** A dependency that can be looked for. */
export interface FindableNeed {
  need: LockedNeed;
  find(demands: readonly Demand[]): Promise<Chosen[]>;
}

export function rangesOf(demands: readonly LockedNeed[]): string[] {
  return demands.flatMap(({ version }) => (version && rangeIn(version)) || []);
}

/** Whether what was chosen is right for each demand. A copy that states no version is taken at its word. */
export function meetsAll({ source, meets }: Provider, demands: readonly Demand[]): boolean {
  const refs = demands.flatMap(({ version }) => (version && !rangeIn(version) ? version : []));
  return (
    refs.every((ref) => ref === source.ref) &&
    (meets.version === undefined || isInAll(meets.version, rangesOf(demands)))
  );
}

export function impossible(demands: readonly Demand[], has: string): PalmError {
  const lines = unique(
    demands.flatMap(({ chain, version }) => (version ? `  ${chain} needs ${version}` : [])),
  );
  const message = [
    `No version of ${demands[0]?.id.split("@")[0]} suits all that need it. ${has}`,
    ...lines,
    "Do without one of them, or move it to another version. To see what is installed:",
  ];
  return new PalmError("E_CONFLICT", message.join("\n"), { next: { run: "list" } });
}

/** The newest tag that suits every range. Undefined where there is no range, or the package has no tags. */
export async function tagFor(
  { workspace, sources }: Resolver,
  url: string | undefined,
  name: string,
  ranges: readonly string[],
  orPlain: boolean,
): Promise<string | undefined> {
  if (url === undefined || ranges.length === 0) return undefined;
  assertAllowed(workspace, { name, url, entries: [] });
  const tags = tagsOfPackage((await (await sources.repository({ url })).refs()).tags.keys(), name, orPlain);
  return tags.find(({ version }) => isInAll(version.version, ranges))?.tag;
}

export const versionIn = (tag: string | undefined): string | undefined => readTag(tag ?? "")?.version.version;
