import { basename, dirname } from "node:path";
import { examine } from "@palm/consent";
import {
  below,
  decode,
  type EntityFile,
  type Hook,
  isAsset,
  isWithin,
  joinPath,
  openFiles,
  PalmError,
  PLUGIN_ROOT,
  PROJECT_ROOT,
  undotted,
} from "@palm/core/internal";
import { readBytes } from "@palm/disk/internal";
import type { LockEntry } from "@palm/lock";
import { folderTree } from "@palm/sources/internal";
import { replaceRanges, scanShell } from "@palm/targets";
import { skillFiles } from "../../inventory/documents";
import { ignoredIn } from "../../scope/ignored";
import { pathInside } from "../../scope/paths";
import type { Scope } from "../../scope/scope";
import type { Workspace } from "../../workspace/workspace";
import type { KitFile } from "./adoption";
import { fileAt } from "./documents";

/** A command that names its scripts in the kit, and those scripts. */
export interface Moved {
  command: string;
  files: EntityFile[];
  /** The scripts in the harness's folder that are private, or would break anywhere else. */
  left: string[];
}

/**
 * Copies the scripts that a hand-made command runs from its harness's folder, with what they load, so that
 * the review and the hash cover them. Any other program is the project's or the user's, and stays where it is.
 */
export async function withScripts(
  workspace: Workspace,
  command: string,
  { config, to }: { config: string; to: string },
): Promise<Moved> {
  const { scope, disk } = workspace;
  const home = basename(dirname(config)) === "hooks" ? dirname(dirname(config)) : dirname(config);
  const ranges = [];
  const files: EntityFile[] = [];
  const left: string[] = [];
  for (const word of scanShell(command).words.filter(({ isOutput }) => !isOutput)) {
    const path = word.value
      .replace(/^\$\{?HOME\}?\//, "~/")
      .replace(`${PROJECT_ROOT}/`, "")
      .replace(/^\$\(\)\//, "");
    const isRun = word.before.length === 0 || /\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php)$/.test(path);
    const script = [scope.root, dirname(config)]
      .map((from) => disk.realAnywhere(scope.expand(path, from)))
      .find((real) => isRun && path.includes("/") && pathInside(home, real) && readBytes(real));
    const needed = script && (await closureOf(scope, script));
    if (script && !needed) left.push(disk.show(script));
    if (!script || !needed) continue;
    files.push(...needed.map((file) => ({ ...file, path: `${to}/${file.path}` })));
    ranges.push({ ...word, text: `"${PLUGIN_ROOT}/${to}/${basename(script)}"` });
  }
  return { command: replaceRanges(command, ranges), files, left };
}

/** Undefined for a script that would break anywhere else: it reaches out of its folder, or takes a file that git ignores. */
async function closureOf(scope: Scope, script: string): Promise<EntityFile[] | undefined> {
  const handler = {
    type: "command",
    event: "",
    command: `"${PLUGIN_ROOT}/${basename(script)}"`,
    options: {},
  };
  const hook: Hook = {
    kind: "hook",
    name: "",
    path: "",
    root: "",
    variants: [{ format: "", path: "", handlers: [handler] }],
  };
  try {
    const { assets = [], notes } = await examine(await openFiles(folderTree(dirname(script))), hook, {
      root: "",
      author: "kit",
    });
    const ignored = await ignoredIn(
      scope,
      dirname(script),
      assets.map(({ path }) => path),
    );
    const isTied =
      ignored.size > 0 ||
      notes.some(({ code }) => code === "unresolved") ||
      assets.some(({ bytes }) => LOOKS_UP.test(decode(bytes)));
    return isTied ? undefined : assets;
  } catch (error) {
    if (!(error instanceof PalmError)) throw error;
    if (error.code !== "E_SECRET") return undefined;
    throw new PalmError(
      "E_SECRET",
      `In ${dirname(script)}, ${error.message} Make the script read it from a variable.`,
    );
  }
}

const LOOKS_UP = /(?<![\w.])\.\.(?![\w.])|\.parent(s\b|\.parent)|dirname.*dirname/s;

/** Where an installed entry's files are, as its commands spell it: without the way to the scope. */
export function scriptFolderOf({ scripts, exec }: LockEntry): string | undefined {
  return scripts && joinPath(undotted(scripts).replace(/^<\w+>/, ""), exec?.root ?? "");
}

/** An installed entry's copied files as they are now, edits included, for the folder `to` in the kit. */
export function copiedFiles(workspace: Workspace, { scripts, exec }: LockEntry, to: string): KitFile[] {
  if (scripts === undefined || !isAsset(scripts)) return [];
  const root = exec?.root ?? "";
  return skillFiles(workspace.disk.real(scripts)).map(({ path, real }) => {
    if (isWithin(path, root)) return fileAt(workspace, real, joinPath(to, below(path, root)));
    throw new PalmError("E_CONFLICT", `It needs ${path} from outside its plugin. Fork its source instead.`);
  });
}

/** A command that palm wrote, as its source would have it: without the variables that palm sets, and rooted again. */
export function unrendered(command: string, folder: string | undefined): string {
  const line = command.replace(/^\[ -z "[$\w]+" \] \|\| exit 0; /, "");
  const words = scanShell(line).words;
  const isSetUp = ({ value }: (typeof words)[number]): boolean =>
    /^\w*(PLUGIN_ROOT|PROJECT_DIR)=/.test(value);
  const ranges = words.flatMap((word) => {
    const at = folder ? word.value.indexOf(folder) : -1;
    if (isSetUp(word)) return { ...word, text: "" };
    return at === -1
      ? []
      : {
          ...word,
          text: `"${/^[\w-]+=/.exec(word.value)?.[0] ?? ""}${PLUGIN_ROOT}${word.value.slice(at + (folder?.length ?? 0))}"`,
        };
  });
  return replaceRanges(line, ranges)
    .replace(/^export +; /, "")
    .trim();
}
