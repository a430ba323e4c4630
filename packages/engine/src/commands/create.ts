import { encode, isSafeName, KINDS, label, nearest, PalmError, portableName } from "@palm/core/internal";
import { type Change, exists } from "@palm/disk/internal";
import { withEntries, withSource } from "@palm/manifest";
import { templateFor } from "@palm/targets";
import type { Context, WriteOptions } from "../context";
import { targetFlag } from "../hints";
import { checkRequest } from "../input";
import { runPipeline } from "../pipeline/run";
import type { Report } from "../report";
import { commandLine, KIT, openScope } from "../scope/scope";
import { parseKind } from "../selector";
import { startingPoint } from "../workspace/targets";
import { wantedKey } from "../workspace/wanted";

/** What to create. */
export interface CreateRequest extends WriteOptions {
  kind: string;
  name: string;
  targets?: readonly string[];
}

/** Writes a template into `./agent-kit` and installs it, in one transaction. */
export async function create(
  context: Context,
  request: CreateRequest,
): Promise<Report & { files: string[] }> {
  checkRequest(request, "kind", "name");
  const scope = openScope(context);
  const { name } = request;
  const kind = parseKind(request.kind);
  if (kind === undefined) {
    const hint = commandLine(scope, ["create", nearest(request.kind, KINDS, 1)[0] ?? "skill", name]);
    throw new PalmError("E_USAGE", `There is no kind "${request.kind}". Use one of: ${KINDS.join(", ")}.`, {
      hint,
    });
  }
  if (portableName(name) !== name || !isSafeName(name)) {
    const hint = commandLine(scope, ["create", kind, portableName(name) || `my-${kind}`]);
    throw new PalmError(
      "E_USAGE",
      "A name that every harness accepts has lower-case letters, digits and hyphens.",
      { hint },
    );
  }

  const template = new Map(
    Object.entries(templateFor(kind, name)).map(([path, { content, mode }]) => [
      path,
      { bytes: encode(content), executable: mode === "executable" },
    ]),
  );
  const wordsFor = (targets: readonly string[] | undefined): string[] => [
    "create",
    kind,
    name,
    ...targetFlag(targets),
  ];
  let files: string[] = [];
  const report = await runPipeline(scope, {
    ...request,
    words: wordsFor(request.targets),
    decide(workspace, sources) {
      const { disk } = workspace;
      const { manifest, targets, notes } = startingPoint(workspace, request.targets, wordsFor);
      const edits = [...template].map(
        ([path, content]): Change => ({ path: disk.real(`${KIT}/${path}`), expect: undefined, content }),
      );
      files = edits.map(({ path }) => disk.show(path));
      const taken = edits.find(({ path }) => exists(path) || disk.state(path).type !== "missing");
      if (taken) {
        const hint = commandLine(scope, [
          "install",
          scope.name === "global" ? disk.show(disk.real(KIT)) : KIT,
          label({ kind, name }),
        ]);
        throw new PalmError(
          "E_CONFLICT",
          `${disk.show(taken.path)} already exists. To install it as it is:`,
          { hint },
        );
      }
      const owner = workspace.lock.entries.find(
        (entry) => entry.kind === kind && portableName(entry.name) === name,
      );
      if (owner) {
        const hint = commandLine(scope, ["create", kind, `our-${name}`]);
        throw new PalmError(
          "E_CONFLICT",
          `The name is taken by ${label(owner)} from ${owner.source}. Pick another:`,
          { hint },
        );
      }
      sources.stage(disk.real(KIT), template);
      const source = manifest.sources.find((other) => other.name === KIT) ?? { name: KIT, entries: [] };
      const entry = { kind, name, targets };
      return {
        manifest: withSource(manifest, withEntries(source, [entry])),
        named: new Set([wantedKey(KIT, entry)]),
        edits,
        notes,
      };
    },
  });
  return { ...report, files };
}
