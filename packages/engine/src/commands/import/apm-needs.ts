import { posix } from "node:path";
import { attempt, decode, joinPath, PalmError, readFiles } from "@palm/core/internal";
import { isFolderAddress } from "@palm/sources/internal";
import { packageKey, parsePackage } from "./apm-address";
import { APM_MANIFEST, needsOf } from "./apm-yml";
import type { Imported, ImportedSource, LeftOut } from "./imported";
import type { Opened } from "./open-source";

/** What `git: parent` reads as. */
const PARENT = parsePackage("parent").address;

/** What a package depends on and the import does not bring. palm follows no source's word to another source. */
export async function unmetNeeds(
  { source }: Opened,
  line: ImportedSource,
  imported: Imported,
): Promise<LeftOut[]> {
  const bytes = (await readFiles((await source.contents()).files, [APM_MANIFEST])).get(APM_MANIFEST);
  const needs = bytes && attempt(() => needsOf(decode(bytes), `${source.name}/${APM_MANIFEST}`));
  if (!needs) return [];
  if (needs instanceof PalmError) return [{ what: `what ${source.name} depends on`, why: needs.message }];
  const keyOf = ({ address, root, selection }: ImportedSource): string => {
    const path = selection.type === "named" ? selection.path : root;
    return posix.normalize(packageKey({ address, path }));
  };
  // A package names another in its own repository by a relative path, or as `git: parent`.
  const anchored = (need: ImportedSource): ImportedSource => {
    if (isFolderAddress(need.address))
      return { ...need, address: line.address, root: joinPath(line.root ?? "", need.address) };
    return need.address === PARENT ? { ...need, address: line.address } : need;
  };
  const brought = new Set(imported.sources.map(keyOf));
  const servers = new Set(imported.servers.map(({ name }) => name));
  const unmet = [
    ...needs.sources
      .map(anchored)
      .map(keyOf)
      .filter((key) => !brought.has(key))
      .map((key) => `the package ${key}`),
    ...needs.servers.filter(({ name }) => !servers.has(name)).map(({ name }) => `mcp:${name}`),
  ];
  return [
    ...unmet.map((what) => ({
      what,
      why: `only ${source.name} asks for it. Install it by name if you need it.`,
    })),
    ...needs.leftOut.map(({ what, why }) => ({ what: `${what}, which ${source.name} asks for`, why })),
  ];
}
