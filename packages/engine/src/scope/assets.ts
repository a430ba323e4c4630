import { OUTSIDE } from "@palm/consent";
import {
  ASSETS,
  baseOf,
  DATA,
  type Exec,
  encode,
  type FileOutput,
  isAsset,
  isData,
  isSafePath,
  joinPath,
  LITTER,
  parentOf,
  type ScopeName,
  undotted,
} from "@palm/core/internal";
import type { LockEntry, LockedFile, LockedOutput } from "@palm/lock";
import { isConfig, type Roots } from "@palm/targets";
import type { Scope } from "./scope";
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
  {
    name: ".gitignore",
    text: `# What a program installs beside itself.\n${LITTER.join("\n")}\n# A project's own rules for these would hide programs.\n!bin/\n!build/\n!dist/\n!lib/\n!out/\n!vendor/\n`,
    neededBy: /\.py$|\/package\.json$/,
    isForPlugins: true,
  },
];

export function guardsFor(scope: ScopeName, copies: readonly FileOutput[], isPlugin: boolean): FileOutput[] {
  const isNeeded = ({ neededBy, isForPlugins }: (typeof GUARDS)[number]): boolean =>
    copies.some(({ path }) => (isPlugin && isForPlugins) || neededBy.test(path));
  return GUARDS.filter(isNeeded).map(({ name, text }) => {
    return { type: "file", path: `${ASSETS[scope]}/${name}`, bytes: encode(text), executable: false };
  });
}

type FolderOwner = Pick<LockEntry, "source" | "kind" | "name" | "plugin">;

/** The members of a plugin share their folders. */
function folderName({ source, name, plugin }: FolderOwner): string {
  const key =
    source
      .replace(/^[./~\\]+/, "")
      .replace(/[/\\]/g, "__")
      .replace(/[^\w.-]|\.$/g, "-") || "source";
  return `${key}/${plugin ?? name}`;
}

/**
 * The folders that an entry's files may go to. The second is for when another has the first. A personal entry's files
 * would be strays in a folder of the team's.
 */
export function assetFolders(
  { name, isPersonal }: Pick<Scope, "name" | "isPersonal">,
  owner: FolderOwner,
): [string, string] {
  const folder = `${ASSETS[name]}/${folderName(owner)}${isPersonal ? "+local" : ""}`;
  return [folder, `${folder}+${owner.plugin ? "plugin" : owner.kind}`];
}

/** Where an entry's programs keep what must outlive an update. */
export function dataFolder(scope: ScopeName, owner: FolderOwner): string {
  return `${DATA[scope]}/${folderName(owner)}`;
}

/** The one file that palm writes into a data folder. It is committed, so that a clone has the folder. */
export function dataGuard(folder: string): FileOutput {
  const bytes = encode("# A plugin's data is this machine's own.\n*\n!/.gitignore\n");
  return { type: "file", path: `${folder}/.gitignore`, bytes, executable: false, folder };
}

export function isOwnAsset(scope: Scope, entry: LockEntry, locked: LockedOutput): boolean {
  if (locked.type !== "file" || !isSafePath(locked.path)) return false;
  if (isData(locked.path)) return locked.path === `${dataFolder(scope.name, entry)}/.gitignore`;
  if (locked.folder !== undefined)
    return locked.folder === entry.scripts && assetFolders(scope, entry).includes(locked.folder);
  return (
    parentOf(locked.path) === ASSETS[scope.name] && GUARDS.some(({ name }) => name === baseOf(locked.path))
  );
}

/**
 * Whether a file's line ends count. They do for a program's files and not for text. They do for a skill's
 * scripts too, unless git has converted the whole skill, which palm cannot prevent in a harness's folder.
 */
export function isExact(
  { folder, executable }: Pick<LockedFile, "folder" | "executable">,
  isCrlfCheckout: () => boolean,
): boolean {
  return folder !== undefined && ((isAsset(folder) && !isData(folder)) || (executable && !isCrlfCheckout()));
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

/** Where a locked entry's files and data are, as a render needs it. */
export function rootsOf({ name, machine }: Site, entry: LockEntry): Roots {
  const { scripts, exec, outputs } = entry;
  const data = outputs.some(({ path }) => isData(path)) ? dataFolder(name, entry) : undefined;
  return { scope: name, machine, files: scripts && undotted(scripts), data, plugin: exec?.root ?? "" };
}
