import { isNeverInClosure } from "@palm/consent";
import {
  attempt,
  below,
  type EntityFile,
  isNeverCopied,
  isTestMaterial,
  isWithin,
  type Json,
  joinPath,
  type Note,
  PalmError,
  readFiles,
  resolvePath,
  type SourceFiles,
  safeFiles,
  uniqueBy,
  warning,
} from "@palm/core/internal";
import { licenceCopies } from "@palm/discover/internal";
import { inspectFile } from "@palm/guard/internal";
import type { PluginFormat, PluginIdentity } from "@palm/targets";
import type { AuthoredPlugin } from "./plugins";

/**
 * What every harness would load by itself from a copy: a second skill, a manifest that switches the real one off, or
 * another harness's hooks and servers.
 */
const LOADED_BY_ALL =
  /^(?:skills\/.*\/)?SKILL\.md$|^(?:\.plugin\/)?plugin\.json$|^(?:hooks\/)?hooks\.json$|^\.?mcp\.json$|(?:^|\/)marketplace\.json$/;

export function isLoaded(path: string, { loads }: PluginFormat): boolean {
  return LOADED_BY_ALL.test(path) || loads.test(path);
}

function stringsIn(value: Json): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** The files that are no member's: the README, the licence, the harness's own parts, and what its manifest points to. */
export async function ownFiles(
  source: SourceFiles,
  { root }: AuthoredPlugin,
  { own }: PluginIdentity,
  { ownParts = [] }: PluginFormat,
): Promise<{ files: EntityFile[]; notes: Note[] }> {
  const isThere = (path: string | undefined): path is string =>
    path !== undefined && path !== root && isWithin(path, root) && source.find(path).type !== "missing";
  const parts = ownParts.map((part) => joinPath(root, part)).filter(isThere);
  const named = stringsIn(own).map((text) => (/[/.]/.test(text) ? resolvePath(root, text) : undefined));
  const readmes = source.names(root).filter((name) => /^readme(?:\.\w+)?$/i.test(name));
  // Nothing tells what such a part reaches, so all of the plugin comes with it.
  const reachesAll = parts.length > 0 || JSON.stringify(own).includes("PLUGIN_ROOT");
  const starts = [
    ...named.filter(isThere),
    ...readmes.map((name) => joinPath(root, name)),
    ...(reachesAll ? [root] : []),
  ];
  const isLeftOut = (path: string, isFolder: boolean): boolean =>
    isNeverCopied(path) || isTestMaterial(path, isFolder) || isNeverInClosure(path);
  const listed = uniqueBy(
    starts
      .filter((path) => !isLeftOut(path, false))
      .flatMap((path) => safeFiles(source.list(path, isLeftOut))),
    ({ path }) => path,
  );
  const contents = await readFiles(
    source,
    listed.map(({ path }) => path),
  );
  const scanned = listed.map(({ path, executable }) => {
    const bytes = contents.get(path) ?? new Uint8Array();
    return { file: { path, bytes, executable }, scan: attempt(() => inspectFile(path, bytes)) };
  });
  const files = scanned.flatMap(({ file, scan }) => (scan instanceof PalmError ? [] : file));
  const all = [...files, ...(await licenceCopies(source.tree, root, files))];
  return {
    files: all.map((file) => (isWithin(file.path, root) ? { ...file, path: below(file.path, root) } : file)),
    notes: scanned.flatMap(({ scan }) =>
      scan instanceof PalmError ? warning("left-out", `Not copied: ${scan.message}`) : [],
    ),
  };
}
