import { canonicalJson, joinPath, label } from "@palm/core/internal";
import { isFolder } from "@palm/disk/internal";
import type { LockEntry } from "@palm/lock";
import { isFromRendererOne } from "@palm/lock";
import type { Manifest } from "@palm/manifest";
import { locationsOf } from "@palm/targets";
import { renderAgain } from "../../render/build";
import { isIncomplete } from "../../render/locked-programs";
import { fileSwitches, isVariable } from "../../render/machine";
import { originOf } from "../../resolve/origin";
import { isPinFor } from "../../resolve/sources";
import { commandLine, show, targetsOf } from "../../scope/scope";
import { inputsOf, lockedKey, RENDERER_REVISION, wantedWithLock } from "../../workspace/wanted";
import type { Workspace } from "../../workspace/workspace";
import { type Finding, finding } from "./finding";

/** Whether the lock is what the manifest asks for. */
export function manifestFindings(workspace: Workspace, manifest: Manifest): Finding[] {
  const { scope, lock } = workspace;
  const wanted = wantedWithLock(manifest, lock);
  const locked = new Map(lock.entries.map((entry) => [lockedKey(entry), entry]));
  const where = { path: show(scope, scope.manifestPath), fix: commandLine(scope, ["install"]) };
  const disagree = (message: string, entity?: string): Finding =>
    finding("out-of-sync", message, { ...where, entity });

  const moved = manifest.sources.filter((source) => {
    const origin = originOf(scope, source);
    const pin = lock.sources.get(source.name);
    return origin.type === "git"
      ? lock.entries.some((entry) => entry.source === source.name) && !isPinFor(pin, origin.url, source.ref)
      : pin !== undefined;
  });
  // A harness may have no place for skills in this scope, or none yet.
  const takesSkills = (id: string): boolean =>
    locationsOf({ kind: "skill", name: "" }, targetsOf(scope, [id]), scope.name).length > 0;
  const entries = wanted.flatMap((item) => {
    const entry = locked.get(item.key);
    if (!entry) return [disagree("It is in palm.yaml, and not in the lock.", label(item.entry))];
    if (entry.kind !== "plugin" && (entry.enabled ?? true) !== (item.entry.enabled ?? true)) {
      return [
        disagree("It is switched on in one of palm.yaml and the lock, and off in the other.", label(entry)),
      ];
    }
    if (entry.enabled === false) return [];
    const isHollow =
      item.targets.some(takesSkills) &&
      entry.kind === "skill" &&
      !entry.outputs.some(({ path }) => path.endsWith("/SKILL.md"));
    if (isHollow)
      return [
        {
          ...disagree("The lock lists no files for it.", label(entry)),
          fix: commandLine(scope, ["update", entry.source]),
        },
      ];
    const [was, is] = [
      entry.switches?.filter((name) => !isVariable(name)) ?? [],
      fileSwitches(workspace, item),
    ];
    if (was.join() !== is.join())
      return [
        disagree(
          `It was placed before ${[...was, ...is].map((path) => show(scope, path)).join(", ")} came or went, which changes what is read.`,
          label(entry),
        ),
      ];
    const commit = lock.sources.get(item.source.name)?.commit;
    const differs =
      entry.targets.join() !== item.targets.join() ||
      (commit !== undefined && entry.inputs !== inputsOf(item, commit));
    if (differs) {
      const message = "The lock has it with other targets or options than palm.yaml, or from another commit.";
      return [disagree(message, label(entry))];
    }
    const message = "The lock does not list the outputs that it was rendered to, so one may be missing.";
    const details = { ...where, path: show(scope, scope.lockPath), entity: label(entry) };
    return isIncomplete(workspace, entry, item.options) ? [finding("incomplete", message, details)] : [];
  });
  const keys = new Set(wanted.map(({ key }) => key));
  return [
    ...moved.map(({ name }) => disagree(`The lock has ${name} at another URL or ref than palm.yaml.`)),
    ...entries,
    ...lock.entries
      .filter((entry) => !keys.has(lockedKey(entry)))
      .map((entry) => disagree("It is in the lock, and no longer in palm.yaml.", label(entry))),
  ];
}

/** Renders entries again and compares: always those from the working tree, and with `all` those from git too. */
export async function sourceFindings(
  workspace: Workspace,
  manifest: Manifest,
  { all, skipped }: { all: boolean; skipped: ReadonlySet<string | undefined> },
): Promise<Finding[]> {
  const { scope, lock } = workspace;
  const declared = new Map(manifest.sources.map((source) => [source.name, originOf(scope, source)]));
  const lost = [...declared]
    .filter(([, origin]) => origin.type === "folder" && !isFolder(origin.folder))
    .map(([name]) => name);
  const vanished = lost.map((name) =>
    finding("source-changed", `The source ${name} is gone.`, {
      path: name,
      fix: commandLine(scope, ["remove", name, "--all"]),
    }),
  );
  const isReadable = ({ source, enabled }: LockEntry): boolean => {
    const origin = declared.get(source);
    return (
      origin !== undefined &&
      enabled !== false &&
      !lost.includes(source) &&
      (origin.type !== "git" || (all && origin.url === lock.sources.get(source)?.url))
    );
  };
  const entries = new Map(
    lock.entries
      .filter((entry) => isReadable(entry) && !skipped.has(label(entry)))
      .map((entry) => [lockedKey(entry), entry]),
  );
  if (entries.size === 0) return vanished;
  const { built, refusals } = await renderAgain(workspace, [...entries.values()]);
  const install = commandLine(scope, ["install"]);
  const lockFile = show(scope, scope.lockPath);

  const compared = built.flatMap(({ wanted, entry: fresh }): Finding[] => {
    const entry = entries.get(wanted.key) as LockEntry;
    const about = { entity: label(entry), fix: commandLine(scope, ["update", entry.source]), path: lockFile };
    if (fresh.inputs !== entry.inputs) {
      const isLocal = !lock.sources.has(entry.source) && fresh.targets.join() === entry.targets.join();
      const path =
        declared.get(entry.source)?.type === "folder"
          ? joinPath(entry.source, entry.path).replace(/^\.\//, "")
          : show(scope, scope.manifestPath);
      return isLocal
        ? [
            finding(
              "source-changed",
              `Its source, ${path}, or its options in palm.yaml changed since it was installed.`,
              {
                ...about,
                path,
                fix: install,
              },
            ),
          ]
        : [];
    }
    if (!all) return [];
    if (entry.renderer !== RENDERER_REVISION) {
      // A revision number is as easy to edit as a hash, so it explains a difference and does not excuse it.
      const isSame = isSameRender(fresh, entry);
      if (isSame && isFromRendererOne(entry)) return [];
      const message = `It was written by renderer revision ${entry.renderer}, ${isSame ? "though this palm gives the same" : "and this palm gives other"} files.`;
      const fix = isFromRendererOne(entry) ? commandLine(scope, ["install", "--force"]) : about.fix;
      return [
        { ...finding("other-renderer", message, { ...about, fix }), level: isSame ? "warning" : "error" },
      ];
    }
    return isSameRender(fresh, entry)
      ? []
      : [
          finding(
            "render-differs",
            "The lock does not match what its source gives at the locked commit.",
            about,
          ),
        ];
  });
  const refused = refusals.map(({ wanted, error }) => {
    return finding("source-changed", `It can no longer be installed. ${error.message}`, {
      entity: label(wanted.entry),
      path: lockFile,
      fix: install,
    });
  });
  return [...vanished, ...compared, ...refused];
}

function isSameRender(fresh: LockEntry, locked: LockEntry): boolean {
  // An adopted hook may differ from the render in its timeout, and a config file may since have got a sibling.
  const outputsOf = ({ outputs }: LockEntry): string[] =>
    outputs
      .map((output) => {
        if (output.type === "file") return `${output.path} ${output.hash} ${output.executable}`;
        const isTwin =
          locked.kind === "hook" &&
          locked.outputs.some(
            (other) => other.type === "fragment" && other.id === output.id && other.adopted,
          );
        return `${output.path.replace(/\.jsonc$/, ".json")} ${output.at} ${output.id} ${isTwin || output.hash}`;
      })
      .sort();
  const summary = (entry: LockEntry): string =>
    canonicalJson([outputsOf(entry), entry.exec?.hash, entry.members]);
  return summary(fresh) === summary(locked);
}
