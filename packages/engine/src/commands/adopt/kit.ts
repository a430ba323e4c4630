import { decode, encode, isAsset, isBinary, isLitter, uniqueBy } from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import { isFolderKind } from "@palm/targets";
import { backupName } from "../../plan/changes";
import type { FileEdits } from "../../plan/edits";
import { pluginFolder } from "../../scope/assets";
import { pathInside } from "../../scope/paths";
import { KIT } from "../../scope/scope";
import type { Workspace } from "../../workspace/workspace";
import type { Adoption } from "./adoption";
import { copiedFiles } from "./scripts";

/** Scripts find their files from their plugin's folder, so each plugin gets one of its own. */
export function rootInKit({ source, exec, scripts }: LockEntry, name: string): string {
  return source === KIT ? (exec?.root ?? "") : scripts === undefined ? "" : `plugins/${name}`;
}

/** An installed skill or agent may name files of its plugin, whose copies go when it is no longer that plugin's. */
export function withOwnFiles(
  workspace: Workspace,
  adoption: Adoption,
  owner: LockEntry | undefined,
): Adoption {
  if (!owner?.scripts || adoption.entity) return adoption;
  const { scope, site } = workspace;
  const root = rootInKit(owner, adoption.entry.name);
  const [was, is] = [
    pluginFolder(site, owner.scripts, owner.exec?.root ?? ""),
    pluginFolder(site, scope.name === "global" ? `<palm>/${KIT.slice(2)}` : KIT.slice(2), root),
  ];
  const pointed = adoption.files.map((file) =>
    isBinary(file.bytes) || !decode(file.bytes).includes(was)
      ? file
      : { ...file, bytes: encode(decode(file.bytes).replaceAll(was, is)) },
  );
  return { ...adoption, files: [...copiedFiles(workspace, owner, root), ...pointed] };
}

/** Only an edit of the kit's own entity may replace what the kit has. */
export function writeToKit(
  { disk }: Workspace,
  edits: FileEdits,
  { files }: Adoption,
  owner: LockEntry | undefined,
): void {
  const kit = disk.real(KIT);

  const old = owner?.source === KIT ? disk.real(`${KIT}/${owner.path}`) : undefined;
  const replaced =
    old === undefined
      ? []
      : [old, ...disk.filesBelow(old), ...files.map(({ path }) => disk.real(`${KIT}/${path}`))];
  for (const real of replaced) {
    const path = pathInside(kit, real) ?? "";
    // What an install leaves out of a skill is not in the edited copy, and stays.
    const isKept =
      owner &&
      isFolderKind(owner) &&
      real !== old &&
      !files.some((file) => file.path === path) &&
      !owner.outputs.some((output) => output.path.endsWith(`/${pathInside(old ?? kit, real)}`));
    if (isKept || disk.state(real).type !== "file") continue;
    edits.remove(real, { backupAs: backupName(disk.show(real)) });
  }
  for (const file of uniqueBy(files.toReversed(), ({ path }) => path))
    edits.create(disk.real(`${KIT}/${file.path}`), file);
}

/** The kit has them now, so their edits are no reason to stop. */
export function removeEditedScripts(
  { disk, last }: Workspace,
  edits: FileEdits,
  { files }: Adoption,
  owner: LockEntry | undefined,
): void {
  if (owner?.scripts === undefined || !isAsset(owner.scripts)) return;
  const moved = new Set(files.map(({ from }) => from));
  const written = new Set(last.claims(owner).map(({ real }) => real));
  const scripts = disk.filesBelow(disk.real(owner.scripts), isLitter);
  for (const real of scripts.filter((path) => moved.has(path) || written.has(path))) edits.remove(real);
}
