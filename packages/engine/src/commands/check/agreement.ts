import { canonicalJson, isPlugin, joinPath, label } from "@palm/core/internal";
import { isFolder } from "@palm/disk/internal";
import type { LockEntry } from "@palm/lock";
import { isFromRendererOne } from "@palm/lock";
import type { Manifest } from "@palm/manifest";
import { isFolderKind } from "@palm/targets";
import { renderAgain } from "../../render/build";
import { isIncomplete } from "../../render/locked-programs";
import { fileSwitches, isVariable } from "../../render/placing";
import { originOf } from "../../resolve/origin";
import { isPinFor } from "../../resolve/sources";
import { bridgeAt } from "../../scope/bridges";
import type { Scope } from "../../scope/scope";
import { show } from "../../scope/scope";
import { locationsFor } from "../../scope/site";
import { byKey, inputsOf, lockedKey, RENDERER_REVISION, wantedIn } from "../../workspace/wanted";
import type { Workspace } from "../../workspace/workspace";
import type { Problem } from "./finding";
import { FORCED_INSTALL, finding, INSTALL } from "./finding";

/** Whether the lock is what the manifest asks for. */
export function manifestFindings(workspace: Workspace, manifest: Manifest): Problem[] {
  const { scope, site, layers, lock } = workspace;
  const wanted = wantedIn(layers);
  const locked = byKey(lock);
  const where = { path: show(scope, scope.manifestPath), fix: INSTALL };
  const disagree = (message: string, entity?: string): Problem =>
    finding("out-of-sync", message, { ...where, entity });

  const moved = manifest.sources.filter((source) => {
    const origin = originOf(scope, source);
    const pin = lock.sources.get(source.name);
    return origin.type === "git"
      ? lock.entries.some((entry) => entry.source === source.name) && !isPinFor(pin, origin.url, source.ref)
      : pin !== undefined;
  });

  const entries = [...wanted.values()].flatMap((item) => {
    const entry = locked.get(item.key);
    if (!entry) return [disagree("It is in palm.yaml, and not in the lock.", label(item.entry))];
    if (!isPlugin(entry) && (entry.enabled ?? true) !== (item.entry.enabled ?? true)) {
      return [
        disagree("It is switched on in one of palm.yaml and the lock, and off in the other.", label(entry)),
      ];
    }
    if (entry.enabled === false) return [];
    // A harness may have no place for skills in this scope, or none yet.
    const isHollow =
      isFolderKind(entry) &&
      locationsFor(scope, { kind: entry.kind, name: "" }, item.targets).length > 0 &&
      !entry.outputs.some(({ path }) => path.endsWith("/SKILL.md"));
    if (isHollow)
      return [
        {
          ...disagree("The lock lists no files for it.", label(entry)),
          fix: { run: "update", names: [entry.source] },
        },
      ];
    const [was, is] = [entry.switches?.filter((name) => !isVariable(name)) ?? [], fileSwitches(site, item)];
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

  return [
    ...moved.map(({ name }) => disagree(`The lock has ${name} at another URL or ref than palm.yaml.`)),
    ...entries,
    ...lock.entries
      .filter((entry) => !wanted.has(lockedKey(entry)))
      .map((entry) => disagree("It is in the lock, and no longer in palm.yaml.", label(entry))),
  ];
}

/** Renders entries again and compares: always those from the working tree, and with `all` those from git too. */
export async function sourceFindings(
  workspace: Workspace,
  manifest: Manifest,
  { all, skipped }: { all: boolean; skipped: ReadonlySet<string | undefined> },
): Promise<Problem[]> {
  const { scope, lock } = workspace;
  const declared = new Map(manifest.sources.map((source) => [source.name, originOf(scope, source)]));
  const lost = [...declared]
    .filter(([, origin]) => origin.type === "folder" && !isFolder(origin.folder))
    .map(([name]) => name);
  const vanished = lost.map((name) =>
    finding("source-changed", `The source ${name} is gone.`, {
      path: name,
      fix: { run: "remove", names: [name], all: true },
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
  const lockFile = show(scope, scope.lockPath);

  const compared = built.flatMap(({ wanted, entry: fresh }): Problem[] => {
    const entry = entries.get(wanted.key) as LockEntry;
    const about = { entity: label(entry), fix: { run: "update", names: [entry.source] }, path: lockFile };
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
                fix: INSTALL,
              },
            ),
          ]
        : [];
    }
    if (!all) return [];
    if (entry.renderer !== RENDERER_REVISION) {
      // A revision number is as easy to edit as a hash, so it explains a difference and does not excuse it.
      const isSame = isSameRender(scope, fresh, entry);
      if (isSame && isFromRendererOne(entry)) return [];
      const message = `It was written by renderer revision ${entry.renderer}, ${isSame ? "though this palm gives the same" : "and this palm gives other"} files.`;
      const fix = isFromRendererOne(entry) ? FORCED_INSTALL : about.fix;
      return [
        { ...finding("other-renderer", message, { ...about, fix }), level: isSame ? "warning" : "error" },
      ];
    }
    return isSameRender(scope, fresh, entry)
      ? []
      : [
          finding(
            "render-differs",
            "The lock does not match what its source gives at the locked commit.",
            about,
          ),
        ];
  });
  const refused = refusals.map(({ wanted, message }) => {
    return finding("source-changed", `It can no longer be installed. ${message}`, {
      entity: label(wanted.entry),
      path: lockFile,
      fix: INSTALL,
    });
  });
  return [...vanished, ...compared, ...refused];
}

function isSameRender(scope: Scope, fresh: LockEntry, locked: LockEntry): boolean {
  // An adopted hook may differ from the render in its timeout, and a config file may since have got a sibling.
  const outputsOf = ({ outputs }: LockEntry): string[] =>
    outputs
      .map((output) => {
        // A bridge may be of any version that palm has shipped.
        if (bridgeAt(scope, output.path)) return output.path;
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
