import { join } from "node:path";
import { groupBy, isAsset, quietly, unique } from "@palm/core/internal";
import type { Change } from "@palm/disk/internal";
import type { Lock, LockEntry, LockedOutput } from "@palm/lock";
import { isConfig } from "@palm/targets";
import { scriptsOf } from "../scope/assets";
import { folderOf } from "../scope/outputs";
import { pathInside } from "../scope/paths";
import type { Workspace } from "../workspace/workspace";
import { textChange } from "./changes";
import { forIgnore, hasBlock, type LineBlock, withBlock } from "./line-blocks";
import { showsPrettier, wasReformatted } from "./prettier";
import type { Step } from "./steps";

// What palm tells git and Prettier about its files.

export const GENERATED: LineBlock = {
  title: "Generated files, which a pull request folds. Lines below this block override it.",
  place: "first",
};

const SCRIPTS: LineBlock = {
  title: "Scripts run only with their own line ends, so git must not convert them.",
  place: "last",
};

const UNFORMATTED: LineBlock = {
  title: "Generated files, which palm checks by their hashes.",
  place: "first",
};

const [ATTRIBUTES, PRETTIER_IGNORE] = [".gitattributes", ".prettierignore"];

/** Brings palm's blocks in a project's `.gitattributes` and `.prettierignore` into line with the lock. */
export function toolFileChanges(
  workspace: Workspace,
  { entries }: Lock,
  { isIdle, steps }: { isIdle: boolean; steps: readonly Step[] },
): Change[] {
  const { scope, disk, lock } = workspace;
  if (scope.name !== "project") return [];
  const edit = (name: string, write: (text: string | undefined) => string | undefined): Change[] => {
    const path = join(scope.root, name);
    // Git reads no attributes through a link, and the marks are not worth failing a run for.
    const { old, isReadable } = quietly(() => ({ old: disk.text(path), isReadable: true })) ?? {};
    return isReadable && disk.realAnywhere(path) === path ? textChange(disk, path, write(old?.text)) : [];
  };
  const hasPrettier = entries.length > 0 && (showsPrettier(scope) || steps.some(wasReformatted));
  const [now, before] = [linesFor(workspace, entries, hasPrettier), linesFor(workspace, lock.entries, true)];
  const ignoring = edit(PRETTIER_IGNORE, (text) =>
    withBlock(text, UNFORMATTED, now.unformatted, before.unformatted),
  );
  const attributes = edit(ATTRIBUTES, (text) =>
    // A run that writes nothing else starts no block.
    isIdle && ignoring.length === 0 && !hasBlock(text)
      ? text
      : withBlock(
          withBlock(text, SCRIPTS, now.scripts, before.scripts),
          GENERATED,
          now.generated,
          before.generated,
        ),
  );
  return [...ignoring, ...attributes];
}

function linesFor(
  { scope, disk }: Workspace,
  entries: readonly LockEntry[],
  hasPrettier: boolean,
): Record<"generated" | "scripts" | "unformatted", string[]> {
  const patterns = (paths: readonly string[], escaped: (path: string) => string): string[] =>
    unique(
      paths.map((path) => {
        const real = disk.locate(path.replace(/\/$/, ""));
        return `/${escaped(pathInside(scope.root, real) ?? path)}${path.endsWith("/") ? "/**" : ""}`;
      }),
    ).sort();
  const folded = patterns(entries.flatMap(foldedPaths), forAttributes).map(
    (one) => `${one} linguist-generated`,
  );
  const scripts = patterns(entries.flatMap(scriptPaths), forAttributes).map((one) => `${one} -text`);
  // With these, git keeps both sides' lines where two branches add some at one place.
  const unions = [
    ...(hasPrettier || folded.length + scripts.length > 0 ? [ATTRIBUTES] : []),
    ...(hasPrettier ? [PRETTIER_IGNORE] : []),
  ].map((name) => `/${name} merge=union`);
  const unformatted = hasPrettier
    ? patterns([scope.lockPath, ...entries.flatMap(unformattedPaths)], forIgnore)
    : [];
  return { generated: [...unions, ...folded], scripts, unformatted };
}

/** A reviewer must see all that runs, all that a person wrote, and each file that others write to as well. */
function foldedPaths(entry: LockEntry): string[] {
  return entry.exec || isConfig(entry)
    ? []
    : writtenPaths(entry.outputs.filter(({ type }) => type === "file"));
}

/** An entry in a config is compared by its value, so only Markdown among the shared files must keep its form. */
function unformattedPaths({ outputs }: LockEntry): string[] {
  const own = outputs.filter(({ type, path }) => type === "file" || path.endsWith(".md"));
  const isInPalm = ({ path }: LockedOutput): boolean => path.startsWith(".palm/");
  return [...(own.some(isInPalm) ? [".palm/"] : []), ...writtenPaths(own.filter((one) => !isInPalm(one)))];
}

/** The scripts outside `.palm/assets`, which has attributes of its own. */
function scriptPaths(entry: LockEntry): string[] {
  const copies = entry.outputs.filter((one) => one.type === "file" && one.executable).map(({ path }) => path);
  return [...scriptsOf(entry).map(({ inScope }) => inScope), ...copies].filter((path) => !isAsset(path));
}

/** What palm wrote of these outputs, outside its assets. A folder that is all palm's stands for its files, and ends in a slash. */
function writtenPaths(outputs: readonly LockedOutput[]): string[] {
  return [
    ...groupBy(
      outputs.filter(({ path }) => !isAsset(path)),
      folderOf,
    ),
  ].flatMap(([folder, own]) => {
    const written = own.filter(({ adopted }) => !adopted);
    return folder !== undefined && written.length === own.length
      ? `${folder}/`
      : written.map(({ path }) => path);
  });
}

/** A space would end the pattern. */
function forAttributes(path: string): string {
  return path.replace(/[\\*?[]/g, "\\$&").replace(/[ \t\r\n]/g, "[[:space:]]");
}
