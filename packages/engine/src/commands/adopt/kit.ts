import {
  below,
  decode,
  type Entity,
  type EntityFile,
  encode,
  isBinary,
  isLicence,
  isWithin,
  joinPath,
  type Note,
  PalmError,
  uniqueBy,
} from "@palm/core/internal";
import { modeOf, readBytes } from "@palm/disk/internal";
import type { LockEntry } from "@palm/lock";
import type { Entry } from "@palm/manifest";
import { isFolderKind } from "@palm/targets";
import { skillFiles } from "../../inventory/documents";
import { createFile, removeFile, type StagedWorkspace } from "../../plan/edits";
import { filesOfSiblings } from "../../plan/strays";
import { pluginFolder } from "../../scope/assets";
import { pathInside } from "../../scope/paths";
import { KIT } from "../../scope/scope";
import type { Workspace } from "../../workspace/workspace";
import { type ChosenCopy, copiedScriptsOf } from "./choose";

/** What an adoption starts from. */
export interface AdoptionJob extends ChosenCopy {
  workspace: StagedWorkspace;
  /** The name that the item gets. */
  name: string;
  /** The names of the values to write as they are. */
  literal: readonly string[];
  /** Whether no copy is in a file that the team has. */
  isPrivate: boolean;
}

/** What one item becomes in the user's own source. */
export interface Adoption {
  /** One with a `definition` goes under `mcp:`, and any other under the kit. */
  entry: Entry;
  /** By path in the kit. */
  files: KitFile[];
  /** For a hook or a server, which a target may be unable to take. */
  entity?: Entity;
  notes: Note[];
}

/** A file that is moved keeps its mode, and knows the real path that it comes from. */
export type KitFile = EntityFile & { mode?: number; from?: string };

export function movedFile({ disk }: Workspace, real: string, path: string): KitFile {
  const [bytes, mode] = [readBytes(real), modeOf(real)];
  if (bytes) return { path, bytes, executable: ((mode ?? 0) & 0o100) !== 0, mode, from: real };
  const message = `${disk.show(real)} is a symlink, which palm does not move. Put the file in its place.`;
  throw new PalmError("E_UNSAFE", message);
}

export function textFile(path: string, text: string): KitFile {
  return { path, bytes: encode(text), executable: false };
}

/** Scripts find their files from their plugin's folder, so each plugin gets one of its own. */
export function rootInKit({ source, exec, scripts }: LockEntry, name: string): string {
  return source === KIT ? (exec?.root ?? "") : scripts === undefined ? "" : `plugins/${name}`;
}

/** An installed entry's copied files as they are now, edits included, for the folder `to` in the kit. */
export function copiedFiles(workspace: Workspace, owner: LockEntry, to: string): KitFile[] {
  const folder = copiedScriptsOf(workspace, owner);
  const root = owner.exec?.root ?? "";
  const own = new Set(owner.outputs.map(({ path }) => workspace.disk.real(path)));
  const others = filesOfSiblings(workspace, owner);
  const files = (folder ? skillFiles(folder) : []).filter(({ real }) => own.has(real) || !others.has(real));
  return files.map(({ path, real }) => {
    if (isWithin(path, root)) return movedFile(workspace, real, joinPath(to, below(path, root)));
    if (isLicence(path)) return movedFile(workspace, real, joinPath(to, path));
    throw new PalmError("E_CONFLICT", `It needs ${path} from outside its plugin. Fork its source instead.`);
  });
}

/** An installed skill or agent may name files of its plugin, whose copies go when it is no longer that plugin's. */
export function withPluginFiles(workspace: Workspace, adoption: Adoption, owner: LockEntry): Adoption {
  if (!owner.scripts || adoption.entity) return adoption;
  const { scope, site } = workspace;
  const root = rootInKit(owner, adoption.entry.name);
  const was = pluginFolder(site, owner.scripts, owner.exec?.root ?? "");
  const is = pluginFolder(site, scope.name === "global" ? `<palm>/${KIT.slice(2)}` : KIT.slice(2), root);
  const pointed = adoption.files.map((file) =>
    isBinary(file.bytes) || !decode(file.bytes).includes(was)
      ? file
      : { ...file, bytes: encode(decode(file.bytes).replaceAll(was, is)) },
  );
  return { ...adoption, files: [...copiedFiles(workspace, owner, root), ...pointed] };
}

/** Only an edit of the kit's own entity may replace what the kit has. */
export function writeToKit(workspace: StagedWorkspace, { files }: Adoption, owner?: LockEntry): void {
  const { disk } = workspace;
  const inKit = (path: string): string => disk.real(`${KIT}/${path}`);
  const kit = disk.real(KIT);
  if (owner?.source === KIT) {
    const old = inKit(owner.path);
    // What an install leaves out of a skill is not in the edited copy, and stays.
    const isKept = (real: string): boolean =>
      isFolderKind(owner) &&
      !files.some(({ path }) => path === pathInside(kit, real)) &&
      !owner.outputs.some(({ path }) => path.endsWith(`/${pathInside(old, real)}`));
    const replaced = [
      old,
      ...disk.filesBelow(old).filter((real) => !isKept(real)),
      ...files.map(({ path }) => inKit(path)),
    ];
    for (const real of replaced)
      if (disk.state(real).type === "file") removeFile(workspace, real, { isBackedUp: true });
  }
  for (const file of uniqueBy(files.toReversed(), ({ path }) => path))
    createFile(workspace, inKit(file.path), file);
}
