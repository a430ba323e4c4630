import { basename, dirname } from "node:path";
import { examine } from "@palm/consent";
import {
  decode,
  type EntityFile,
  type Handler,
  info,
  joinPath,
  matchesGlob,
  type Note,
  openFiles,
  PalmError,
  PLUGIN_ROOT,
  PROJECT_ROOT,
  parentOf,
  undotted,
  warning,
} from "@palm/core/internal";
import { readBytes } from "@palm/disk/internal";
import type { LockEntry } from "@palm/lock";
import { folderTree } from "@palm/sources/internal";
import { replaceRanges, scanShell, type Word } from "@palm/targets";
import { hookOf } from "../../inventory/configs";
import { ignoredIn } from "../../scope/ignored";
import { pathInside } from "../../scope/paths";
import type { Scope } from "../../scope/scope";
import type { Workspace } from "../../workspace/workspace";
import { copiedFiles, type KitFile } from "./kit";

/** Handlers whose commands name their scripts in the kit, and those scripts. */
interface HandlersInKit {
  handlers: Handler[];
  files: KitFile[];
  notes: Note[];
}

/**
 * Copies the scripts that hand-made commands run from their harness's folder, with what they load, so that
 * the review and the hash cover them. Any other program is the project's or the user's, and stays where it is.
 */
export async function withOwnScripts(
  workspace: Workspace,
  written: readonly Handler[],
  { config, folder }: { config: string; folder: string },
): Promise<HandlersInKit> {
  const { handlers, files, notes }: HandlersInKit = { handlers: [], files: [], notes: [] };
  for (const { command, ...rest } of written) {
    const ranges = [];
    for (const word of scanShell(command ?? "").words) {
      const script = scriptNamedBy(workspace, word, config);
      if (!script) continue;
      const needed = await closureOf(workspace.scope, script);
      if (needed) {
        files.push(...needed.map((file) => ({ ...file, path: `${folder}/${file.path}` })));
        ranges.push({ ...word, text: `"${PLUGIN_ROOT}/${folder}/${basename(script)}"` });
      } else {
        const message = `${workspace.disk.show(script)} is ignored by git or may use files that cannot come along, so it runs where it is. Consent does not cover it.`;
        notes.push(warning("unresolved", message));
      }
    }
    handlers.push({ ...rest, command: command && replaceRanges(command, ranges) });
  }
  if (files.length > 0)
    notes.push(info("kept", "Copied its scripts, and left the originals, which other hooks may use."));
  return { handlers, files, notes };
}

/** The real path of the script that a word runs, if that lies in the folder of the config's harness. */
function scriptNamedBy({ scope, disk }: Workspace, word: Word, config: string): string | undefined {
  const home = basename(dirname(config)) === "hooks" ? dirname(dirname(config)) : dirname(config);
  const path = word.value
    .replace(/^\$\{?HOME\}?\//, "~/")
    .replace(`${PROJECT_ROOT}/`, "")
    .replace(/^\$\(\)\//, "");
  const isRun = word.before.length === 0 || /\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php)$/.test(path);
  if (word.isOutput || !isRun || !path.includes("/")) return undefined;
  return [scope.root, dirname(config)]
    .map((from) => disk.realAnywhere(scope.expand(path, from)))
    .find((real) => pathInside(home, real) && readBytes(real));
}

/** Undefined for a script that would break anywhere else: it reaches out of its folder, or takes a file that git ignores. */
async function closureOf(scope: Scope, script: string): Promise<EntityFile[] | undefined> {
  const command = `"${PLUGIN_ROOT}/${basename(script)}"`;
  const hook = hookOf("", [{ type: "command", event: "", command, options: {} }]);
  const folder = dirname(script);
  try {
    const files = await openFiles(folderTree(folder));
    const { assets = [], notes } = await examine(files, hook, { root: "", author: "kit" });
    const paths = assets.map(({ path }) => path);
    const isTied =
      (await ignoredIn(scope, folder, paths)).size > 0 ||
      notes.some(({ code }) => code === "unresolved") ||
      assets.some(({ bytes }) => PARENT_FOLDER.test(decode(bytes)));
    return isTied ? undefined : assets;
  } catch (error) {
    if (!(error instanceof PalmError)) throw error;
    if (error.code !== "E_SECRET") return undefined;
    throw new PalmError(
      "E_SECRET",
      `In ${folder}, ${error.message} Make the script read it from a variable.`,
    );
  }
}

const PARENT_FOLDER = /(?<![\w.])\.\.(?![\w.])|\.parent(s\b|\.parent)|dirname.*dirname/s;

/** The handlers of a hook that palm installed, with the scripts that it copied for them. */
export function withInstalledScripts(
  workspace: Workspace,
  written: readonly Handler[],
  owner: LockEntry,
  { root, folder }: { root: string; folder: string },
): HandlersInKit {
  const isHookFile = (path: string): boolean =>
    parentOf(path) === folder && matchesGlob(path, "**/*hooks*.json");
  return {
    handlers: written.map(({ command, ...rest }) => ({
      ...rest,
      command: command ? unrendered(command, owner) : undefined,
    })),
    files: copiedFiles(workspace, owner, root).filter(({ path }) => !isHookFile(path)),
    notes: [],
  };
}

/** A command that palm wrote, as its source would have it: without the variables that palm sets, and rooted again. */
function unrendered(command: string, { scripts, exec }: LockEntry): string {
  // Commands spell the folder of the entry's files without the way to the scope.
  const folder = scripts && joinPath(undotted(scripts).replace(/^<\w+>/, ""), exec?.root ?? "");
  const line = command.replace(/^\[ -z "[$\w]+" \] \|\| exit 0; /, "");
  const ranges = scanShell(line).words.flatMap((word) => {
    const { value } = word;
    if (/^\w*(PLUGIN_ROOT|PROJECT_DIR)=/.test(value)) return { ...word, text: "" };
    if (!folder || !value.includes(folder)) return [];
    const [key = ""] = /^[\w-]+=/.exec(value) ?? [];
    return { ...word, text: `"${key}${PLUGIN_ROOT}${value.slice(value.indexOf(folder) + folder.length)}"` };
  });
  return replaceRanges(line, ranges)
    .replace(/^export +; /, "")
    .trim();
}
