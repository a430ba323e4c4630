import { relative, sep } from "node:path";
import { joinPath, quietly } from "@palm/core/internal";
import { PUBLIC_CATALOGS } from "@palm/discover/internal";
import type { LockedBaseline, Pin } from "@palm/lock";
import type { Source } from "@palm/manifest";
import { hostAndPath, isFolderAddress, parseAddress, withoutCredentials } from "@palm/sources/internal";
import { type Origin, originOf, realFolder } from "../../resolve/origin";
import { rememberedSources } from "../../resolve/remembered";
import type { TypedSource } from "../../resolve/typed-source";
import type { Scope } from "../../scope/scope";
import { folderIn } from "../../workspace/baselines";
import type { Workspace } from "../../workspace/workspace";
import type { FoundIn } from "./candidate";

/** A source to search, as `install` would take it here. */
export interface SearchPlace {
  typed: TypedSource;
  foundIn: FoundIn;
  /** For a source in the cache, the commit that is there. */
  pin?: Pin;
}

/** A place, once its address has been read. */
export interface OpenedPlace extends SearchPlace {
  declared: Source;
  origin: Origin;
}

export const nameOf = ({ typed }: SearchPlace): string => withoutCredentials(typed.source);

/** The same for each way of spelling one repository's folder. */
export function originKey(origin: Origin): string {
  return origin.type === "git"
    ? `${hostAndPath(origin.url) ?? origin.url} ${origin.root}`
    : JSON.stringify(origin);
}

/** The catalogues, from the highest layer's down to the built-in ones. */
export function catalogsOf(workspaces: readonly Workspace[]): SearchPlace[] {
  const listed = workspaces.flatMap(({ scope, layers, team }) =>
    // Below a personal manifest lies only a summary of the team's, which has a workspace of its own.
    (team ? layers.slice(-1) : layers.toReversed()).flatMap(({ manifest, baseline }) =>
      ((baseline?.written ?? manifest)?.catalogs ?? []).map((text) => asTyped(scope, text, baseline?.locked)),
    ),
  );
  return [
    ...listed.map((typed): SearchPlace => ({ typed, foundIn: "catalog" })),
    ...PUBLIC_CATALOGS.map((source): SearchPlace => ({ typed: { source }, foundIn: "public" })),
  ];
}

/** A manifest names a folder from where that manifest is, and a command from where it is run. */
function asTyped(scope: Scope, text: string, baseline: LockedBaseline | undefined): TypedSource {
  if (!isFolderAddress(text)) return { source: text };
  const { pin, root = text } = baseline ? folderIn(baseline, text) : {};
  if (pin) return addressOf(pin.url, root, pin.ref);
  if (!baseline && !text.startsWith(".")) return { source: text };
  const [from, to] = [realFolder(scope, scope.context.cwd, "."), realFolder(scope, scope.root, root)];
  const way = relative(from, to).replaceAll(sep, "/");
  return { source: isFolderAddress(way) ? way : `./${way}` };
}

/** The git sources that this scope has locked, and then the others that palm has read on this machine. */
export function cachedSourcesOf(workspaces: readonly Workspace[], scope: Scope): SearchPlace[] {
  const locked = workspaces.flatMap(({ manifest, lock }) =>
    (manifest?.sources ?? []).flatMap((source) => {
      const [pin, origin] = [lock.sources.get(source.name), quietly(() => originOf(scope, source))];
      return pin && origin?.type === "git" ? { pin, root: origin.root } : [];
    }),
  );
  return [...locked, ...rememberedSources(scope)].map(({ pin, root }) => ({
    typed: addressOf(pin.url, root),
    foundIn: "cache",
    pin,
  }));
}

/** `owner/repo/folder` where that leads to the same URL. */
function addressOf(url: string, root: string, ref?: string): TypedSource {
  const short = url.replace(/^https:\/\/github\.com\//, "");
  const address = quietly(() => parseAddress(short));
  const suffix = ref === undefined ? "" : `#${ref}`;
  return address?.type === "git" && address.isShorthand && address.url === url
    ? { source: joinPath(short, root) + suffix }
    : { source: url + suffix, root: root || undefined };
}
