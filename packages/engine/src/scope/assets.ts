import { OUTSIDE } from "@palm/consent";
import {
  ASSETS,
  baseOf,
  type Exec,
  encode,
  type FileOutput,
  isAsset,
  isSafePath,
  joinPath,
  parentOf,
  type ScopeName,
  undotted,
} from "@palm/core/internal";
import type { LockEntry, LockedFile, LockedOutput } from "@palm/lock";
import { isConfig } from "@palm/targets";
import type { Site } from "./site";

/** Files beside the asset folders, which every entry that needs one owns. */
const GUARDS = [
  {
    name: ".gitattributes",
    text: "# A program's hash covers its exact bytes, so git must not convert line ends here.\n* -text\n",
    neededBy: /./,
  },
  // Node would otherwise read the project's own manifest, and its "type" would change how a script loads.
  { name: "package.json", text: '{ "private": true }\n', neededBy: /\.[jt]s$/ },
];

export function guardsFor(scope: ScopeName, copies: readonly FileOutput[]): FileOutput[] {
  return GUARDS.filter(({ neededBy }) => copies.some(({ path }) => neededBy.test(path))).map(
    ({ name, text }) => {
      return { type: "file", path: `${ASSETS[scope]}/${name}`, bytes: encode(text), executable: false };
    },
  );
}

/** The folders that an entry's files may go to. The second is for when another entry has the first. */
export function assetFolders(
  scope: ScopeName,
  { source, kind, name }: Pick<LockEntry, "source" | "kind" | "name">,
): [string, string] {
  const key =
    source
      .replace(/^[./~\\]+/, "")
      .replace(/[/\\]/g, "__")
      .replace(/[^\w.-]|\.$/g, "-") || "source";
  const folder = `${ASSETS[scope]}/${key}/${name}`;
  return [folder, `${folder}+${kind}`];
}

export function isOwnAsset(scope: ScopeName, entry: LockEntry, locked: LockedOutput): boolean {
  if (locked.type !== "file" || !isSafePath(locked.path)) return false;
  if (locked.folder !== undefined)
    return locked.folder === entry.scripts && assetFolders(scope, entry).includes(locked.folder);
  return parentOf(locked.path) === ASSETS[scope] && GUARDS.some(({ name }) => name === baseOf(locked.path));
}

/**
 * Whether a file's line ends count. They do for a program's files and not for text. They do for a skill's
 * scripts too, unless git has converted the whole skill, which palm cannot prevent in a harness's folder.
 */
export function isExact(
  { folder, executable }: Pick<LockedFile, "folder" | "executable">,
  isCrlfCheckout: () => boolean,
): boolean {
  return folder !== undefined && (isAsset(folder) || (executable && !isCrlfCheckout()));
}

/** The files of an entry's `exec` that lie in its `scripts` folder, each with its path in the scope. */
export function scriptsOf(entry: LockEntry): (Exec["files"][number] & { inScope: string })[] {
  const { scripts, exec } = entry;
  if (scripts === undefined || !exec) return [];
  const prefix = isConfig(entry) ? "" : OUTSIDE;
  return exec.files
    .filter(({ path }) => path.startsWith(prefix))
    .map((file) => ({ ...file, inScope: joinPath(undotted(scripts), file.path.slice(prefix.length)) }));
}

/** A plugin's folder as the text of a skill or agent names it. */
export function pluginFolder({ machine }: Site, scripts: string, root: string): string {
  return machine.homePath(joinPath(undotted(scripts), root)).replace(/^~/, "$HOME") || ".";
}
