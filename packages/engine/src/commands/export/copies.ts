import { filesReachedFrom } from "@palm/consent";
import {
  baseOf,
  below,
  decode,
  type EntityFile,
  FileError,
  isBinary,
  isWithin,
  type Json,
  joinPath,
  type Note,
  quietly,
  resolvePath,
  type SourceFiles,
  uniqueBy,
  warning,
} from "@palm/core/internal";
import { licenceCopies } from "@palm/discover/internal";
import { cleanSettings, createReferences, secretsAmong } from "@palm/guard/internal";
import { parseDocument } from "@palm/merge";
import { isConfig, type PluginFormat, type PluginIdentity } from "@palm/targets";
import type { ExportedMember } from "./members";
import type { AuthoredPlugin } from "./plugins";

/** Files with their notes. */
interface Copies {
  files: EntityFile[];
  notes: Note[];
}

/**
 * What every harness would load by itself from a copy: a second skill, a manifest that switches the real one off, or
 * another harness's hooks and servers.
 */
const LOADED_BY_ALL =
  /^(?:skills\/.*\/)?SKILL\.md$|^(?:\.plugin\/)?plugin\.json$|^(?:hooks\/)?hooks\.json$|^\.?mcp\.json$|(?:^|\/)marketplace\.json$/;

/** A password in one of these has no shape by which a scan would know it. */
const LOGIN_FILE = /^(?:[._]netrc|\.npmrc|\.yarnrc(?:\.yml)?|\.pypirc|\.pgpass|\.git-credentials)$/;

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
): Promise<Copies> {
  const isThere = (path: string | undefined): path is string =>
    path !== undefined && path !== root && isWithin(path, root) && source.find(path).type !== "missing";
  const paths = [
    ...[...ownParts, ...source.names(root).filter((name) => /^readme(?:\.\w+)?$/i.test(name))].map((name) =>
      joinPath(root, name),
    ),
    ...stringsIn(own).map((text) => (/[/.]/.test(text) ? resolvePath(root, text) : undefined)),
  ];
  const { files, refused = [] } = await filesReachedFrom(paths.filter(isThere), JSON.stringify(own), {
    source,
    root,
    isPlugin: true,
  });
  for (const file of files)
    if (file.path.endsWith(".json") && ownParts.some((part) => isWithin(file.path, joinPath(root, part))))
      refuseSecretSettings(file);
  const all = [...files, ...(await licenceCopies(source.tree, root, files))];
  return {
    files: all.map((file) => (isWithin(file.path, root) ? { ...file, path: below(file.path, root) } : file)),
    notes: refused.map(({ message }) => warning("left-out", `Not copied: ${message}`)),
  };
}

/** A harness's own config is copied as it is, so no reference can take a secret's place. */
function refuseSecretSettings({ path, bytes }: EntityFile): void {
  const { referUnmarked, values } = createReferences({});
  const settings = quietly(() => parseDocument(decode(bytes), { format: "jsonc", file: path }));
  cleanSettings(settings ?? {}, { refer: referUnmarked, strictness: "likely" });
  const names = secretsAmong(values);
  if (names.length === 0) return;
  const message = `${path} seems to hold a secret: ${names.join(", ")}. Take it out. Nothing was written.`;
  throw new FileError("E_SECRET", message, { path });
}

/** Gives the test for a path that one of these files names. */
export function namedIn(files: readonly EntityFile[]): (path: string) => boolean {
  const texts = files.flatMap(({ bytes }) => (isBinary(bytes) ? [] : decode(bytes)));
  return (path) => path.includes("/") && texts.some((text) => text.includes(path));
}

/** The copies that are no document. A README names many files that nothing needs. */
export function scriptsAmong(copies: readonly EntityFile[]): EntityFile[] {
  return copies.filter(({ path }) => !/\.(?:mdc?|txt|json)$/.test(path));
}

/** A plugin's rendered files, and those of the copies that may lie beside them. */
export function withCopies(
  written: readonly EntityFile[],
  reached: readonly EntityFile[],
  {
    members,
    carried,
    format,
  }: { members: readonly ExportedMember[]; carried: readonly ExportedMember[]; format: PluginFormat },
): Copies {
  const taken = new Set(written.map(({ path }) => path));
  const copies = uniqueBy(reached, ({ path }) => path).filter(({ path }) => !taken.has(path));
  const originalsOf = (some: readonly ExportedMember[]): Set<string> =>
    new Set(
      some.flatMap(({ offer }) =>
        offer.content ? [offer.path, ...offer.copies].map((path) => below(path, offer.root)) : [],
      ),
    );
  // A definition may hold a secret that its rendered form has not. A rule that is not carried may be printed by a hook.
  const definitions = originalsOf(members.filter(({ offer }) => isConfig(offer)));
  const replaced = originalsOf(
    members.filter((member) => member.offer.kind !== "instruction" || carried.includes(member)),
  );
  const isNamed = namedIn([
    ...written.filter(({ path }) => !isWithin(path, "hooks/bridge")),
    ...scriptsAmong(copies),
  ]);
  const isLoaded = ({ path }: EntityFile): boolean => LOADED_BY_ALL.test(path) || format.loads.test(path);
  const isDefinition = ({ path, bytes }: EntityFile): boolean =>
    definitions.has(path) ||
    (/(?:plugin|extension)\.json$/.test(path) && decode(bytes).includes('"mcpServers"'));
  const kept = copies.filter(
    (file) => !isLoaded(file) && !isDefinition(file) && (!replaced.has(file.path) || isNamed(file.path)),
  );
  const missed = copies.filter((file) => isLoaded(file) && /\.mdc?$/.test(file.path) && isNamed(file.path));
  const all = [...written, ...kept];
  const logins = all.filter(
    ({ path, bytes }) => LOGIN_FILE.test(baseOf(path)) && /auth|passw|:.*[:@]/i.test(decode(bytes)),
  );
  return {
    files: all.filter((file) => !logins.includes(file)),
    notes: [
      ...logins.map(({ path }) => warning("left-out", `Not copied: ${path}, which may hold a login.`)),
      ...missed.map(({ path }) =>
        warning(
          "unresolved",
          `The plugin reads ${path}, which the harness would load a second time, so it is not copied. Move what is read to a file of its own.`,
        ),
      ),
    ],
  };
}
