import { basename, dirname } from "node:path";
import {
  canonicalJson,
  encode,
  info,
  isNeverCopied,
  label,
  PalmError,
  parentOf,
  someOf,
  warning,
} from "@palm/core/internal";
import { modeOf, readBytes } from "@palm/disk/internal";
import { allPlaces, isShared, readAgent, readInstruction, type Target } from "@palm/targets";
import { splitBlocks } from "../../inventory/blocks";
import { skillFiles } from "../../inventory/documents";
import type { LoadedItem } from "../../inventory/found";
import { pathInside } from "../../scope/paths";
import type { Workspace } from "../../workspace/workspace";
import type { Adoption, KitFile } from "./adoption";
import type { Copy } from "./choose";

export function adoptSkill(workspace: Workspace, [{ real, file, declared }]: Copy, name: string): Adoption {
  const entry = {
    kind: "skill",
    name,
    as: declared === undefined || declared === name ? undefined : name,
  } as const;
  if (basename(file) !== "SKILL.md") {
    const path = /[/\\]commands[/\\]/.test(file) ? `commands/${name}.md` : `skills/${name}/SKILL.md`;
    return { entry, files: [fileAt(workspace, real, path)], notes: [] };
  }
  const all = skillFiles(dirname(real));
  // What no install copies, such as a `.env`, is for this machine alone.
  const left = all.filter(({ path }) => path.split("/").some(isNeverCopied));
  const files = all
    .filter((inside) => !left.includes(inside))
    .map((inside) => fileAt(workspace, inside.real, `skills/${name}/${inside.path}`));
  const message = `Left what palm never copies where it is: ${someOf(left.map(({ path }) => path))}.`;
  return { entry, files, notes: left.length > 0 ? [info("kept", message, { entity: label(entry) })] : [] };
}

export function fileAt({ disk }: Workspace, real: string, path: string): KitFile {
  const bytes = readBytes(real);
  if (!bytes)
    throw new PalmError(
      "E_UNSAFE",
      `${disk.show(real)} is a symlink, which palm does not move. Put the file in its place.`,
    );
  return { path, bytes, executable: ((modeOf(real) ?? 0) & 0o100) !== 0, mode: modeOf(real), from: real };
}

export function adoptAgent(workspace: Workspace, copy: Copy, name: string): Adoption {
  const [{ real, declared }] = copy;
  const format = authorOf(workspace, copy);
  const file = fileAt(workspace, real, `agents/${name}${/(\.agent\.md|\.toml)$/.exec(real)?.[0] ?? ".md"}`);
  const path = format && readAgent(file).format !== format.id ? ownPath(format, "agent", name) : undefined;
  return {
    entry: { kind: "agent", name, as: declared === undefined || declared === name ? undefined : name },
    files: [{ ...file, path: path ?? file.path }],
    notes: [],
  };
}

export function adoptInstruction(workspace: Workspace, copy: Copy, name: string): Adoption {
  const { scope, disk } = workspace;
  const [{ real, inConfig, owner, file: found }] = copy;
  const format = authorOf(workspace, copy);
  const path = `rules/${name}${format?.instructions?.format?.suffix ?? ".md"}`;
  const text = inConfig
    ? `${inConfig.entry.value}\n`
    : splitBlocks(disk.text(real)?.text ?? "", disk.show(real)).own;
  const file = { path, bytes: encode(text), executable: false };
  const triggerOf = (target?: Target): string => {
    const { activation, globs } = readInstruction(file, { format: target });
    return canonicalJson([activation, globs]);
  };
  const isMisread = format && triggerOf() !== triggerOf(format);
  // A file such as packages/db/AGENTS.md applies to its folder.
  const folder = scope.name === "project" ? parentOf(pathInside(scope.root, found) ?? "") : "";
  return {
    entry: {
      kind: "instruction",
      name,
      at: owner ? owner.at : /^[^.]/.test(folder) && !format ? folder : undefined,
    },
    files: [{ ...file, path: (isMisread && ownPath(format, "instruction", name)) || path }],
    notes: /(^|\s)@[\w./-]+\.\w+(\s|$)/.test(text)
      ? [
          warning(
            "unresolved",
            "It imports files with @. From a rule's folder, or in another harness, those paths lead nowhere.",
            { entity: label({ kind: "instruction", name }) },
          ),
        ]
      : [],
  };
}

/** The harness in whose own folder a file lies. Others only read it. */
function authorOf({ scope }: Workspace, copy: readonly LoadedItem[]): Target | undefined {
  const isOwn = ({ target, kind, file }: LoadedItem): boolean =>
    allPlaces(target, kind, scope.name).some(
      (place) => !isShared(place) && pathInside(scope.expand(parentOf(place.path)), file) !== undefined,
    );
  return copy.find(isOwn)?.target;
}

/** Where keys alone do not show a file's format, its folder in the kit does. */
function ownPath(target: Target, kind: "agent" | "instruction", name: string): string | undefined {
  return allPlaces(target, kind, "project")[0]?.path.replace("<n>", name);
}
