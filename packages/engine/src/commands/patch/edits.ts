import {
  decode,
  encode,
  isAsset,
  isBinary,
  joinPath,
  label,
  PalmError,
  type SourceFiles,
  undotted,
} from "@palm/core/internal";
import { readBytes } from "@palm/disk/internal";
import { isConfig } from "@palm/targets";
import { type Patched, textsIn } from "../../patches/apply";
import { mergeTexts } from "../../patches/merge";
import { transplant } from "../../patches/transplant";
import { addedFiles, filesOfSiblings } from "../../plan/strays";
import type { Built } from "../../render/render-entry";
import { folderOf, foldersOf, pathInFolder } from "../../scope/outputs";
import { pathInside } from "../../scope/paths";
import { type Claim, claimsOf, conditionOf, textOnDisk } from "../../workspace/claims";
import { companionsOf } from "../../workspace/companions";
import type { Workspace } from "../../workspace/workspace";

/** One installed file or block that is not as palm wrote it. Undefined stands for no file. */
interface Edit {
  shown: string;
  /** The file in the source that it came from, or belongs in. */
  path: string;
  written: string | undefined;
  edited: string | undefined;
  isExecutable?: boolean;
}

/** An entity's files in its source, with the user's edits of its installed copies made there too. Undefined without any. */
export async function withInstalledEdits(
  workspace: Workspace,
  built: Built,
  patched: Patched,
): Promise<(Patched & { differsFromCopies: boolean }) | undefined> {
  const { files } = await patched.source.contents();
  const edits = editsOf(workspace, built, { files, patched });
  if (edits.length === 0) return undefined;
  const before = new Map([
    ...(await textsIn(
      files,
      edits.map(({ path }) => path),
    )),
    ...patched.before,
  ]);
  const current = new Map([...before, ...patched.after]);
  const after = new Map(current);
  for (const edit of edits) {
    const own = new Map([[edit.path, inSource(edit, current.get(edit.path))]]);
    const { texts: merged, overlaps } = mergeTexts(current, own, after);
    if (overlaps.length > 0)
      throw refusal(edit.shown, "another copy has other changes to the same lines. Keep one of the two");
    after.set(edit.path, merged.get(edit.path));
  }
  const isExecutable = ({ path, isExecutable: own }: Edit): boolean =>
    own || files.tree.files.get(path) === "executable";
  const executables = new Set([
    ...patched.executables,
    ...edits.filter(isExecutable).map(({ path }) => path),
  ]);
  const differsFromCopies = edits.some(
    (edit) =>
      inSource(edit, current.get(edit.path)) !== after.get(edit.path) ||
      isBelowMadeLine(edit, current.get(edit.path)),
  );
  return { ...patched, before, after, executables, differsFromCopies };
}

/** Whether an edit adds text below a closing paragraph of palm's, which the next render puts last again. */
function isBelowMadeLine({ written = "", edited = "" }: Edit, source = ""): boolean {
  const lastLine = (text: string): string | undefined => text.trimEnd().split(/\r?\n/).at(-1);
  return lastLine(written) !== lastLine(source) && lastLine(written) !== lastLine(edited);
}

function refusal(shown: string, reason: string): PalmError {
  return new PalmError(
    "E_CONFLICT",
    `The edit of ${shown} cannot be a patch, since ${reason}. To see your edits:`,
    { next: { run: "diff" } },
  );
}

function inSource({ shown, path, written, edited }: Edit, source: string | undefined): string | undefined {
  if (written === undefined || edited === undefined) return edited;
  if (source === undefined) throw refusal(shown, "palm made that file, and the source has none like it");
  const isSameSyntax = [shown, path].every((name) => /\.mdc?$/.test(name));
  const result = transplant({ written, edited, source, isSameSyntax });
  if (typeof result === "string") return result;
  throw refusal(
    `${shown}:${result.line}`,
    `palm made that line in converting ${path}. Make it in a copy that has the source's own form`,
  );
}

function editsOf(
  workspace: Workspace,
  { entry, outputs }: Built,
  from: { files: SourceFiles; patched: Patched },
): Edit[] {
  const { scope, disk } = workspace;
  const own = undotted(from.patched.offer.path);
  const isFolder = from.files.find(own).type === "folder";
  const pathOf = (folder: string | undefined, inside: string): string | undefined => {
    const path =
      folder && isAsset(folder)
        ? inside
        : isFolder
          ? joinPath(own, inside)
          : !folder || inside === "SKILL.md"
            ? own
            : undefined;
    const found = path === undefined ? undefined : from.files.find(path);
    return found?.type === "file" ? found.real : path;
  };
  const claims = claimsOf(workspace, entry, { outputs });
  const [shared, companionsAt] = [filesOfSiblings(workspace, entry), companionsOf(scope, entry)];
  // A copy that lacks its main file is damaged, and `install` mends that.
  const isDeleted = ({ locked }: Claim): boolean =>
    isFolder &&
    !isAsset(locked.path) &&
    disk.state(disk.real(`${folderOf(locked)}/SKILL.md`)).type === "file";
  const changed = claims.flatMap((claim): Edit | [] => {
    const { locked, real, output, container } = claim;
    const [condition, shown] = [conditionOf(claim, disk), disk.show(real)];
    if (condition === "intact" || !output || (condition === "missing" && !isDeleted(claim))) return [];
    const isScript = isAsset(folderOf(locked) ?? "");
    if (shared.has(real) || (isScript && !isConfig(entry)))
      throw refusal(shown, "it is not this entity's alone, but its plugin's");
    const path = pathOf(folderOf(locked), pathInFolder(locked));
    const isText = isConfig(entry)
      ? isScript
      : companionsAt(locked).every(() => locked.type === "file") &&
        (container?.holds ?? "blocks") === "blocks";
    if (path === undefined || !isText)
      throw refusal(shown, "palm made it, and a patch is for a text or a script of the source");
    if (output.type === "fragment")
      return { shown, path, written: String(output.value).trim(), edited: textOnDisk(claim, disk).trim() };
    return { shown, path, written: textOf(shown, output.bytes), edited: textOf(shown, readBytes(real)) };
  });
  const folders = foldersOf(entry.outputs).filter((folder) => isConfig(entry) === isAsset(folder));
  const added = addedFiles(workspace, entry).flatMap((real) =>
    folders.flatMap((folder): Edit | [] => {
      const [inside, shown, state] = [pathInside(disk.real(folder), real), disk.show(real), disk.state(real)];
      if (inside === undefined) return [];
      const path = pathOf(folder, inside);
      if (path === undefined) throw refusal(shown, `${label(entry)} is a single file in its source`);
      return {
        shown,
        path,
        written: undefined,
        edited: textOf(shown, readBytes(real)),
        isExecutable: state.type === "file" && state.executable,
      };
    }),
  );
  return [...changed, ...added];
}

function textOf(shown: string, bytes: Uint8Array | undefined): string | undefined {
  const text = bytes && decode(bytes);
  if (bytes && (isBinary(bytes) || Buffer.compare(encode(text ?? ""), bytes) !== 0))
    throw refusal(shown, "it is not UTF-8 text");
  return text;
}
