import {
  encode,
  isSafeName,
  KINDS,
  label,
  type NextCommand,
  nearest,
  PalmError,
  portableName,
} from "@palm/core/internal";
import { type Change, exists } from "@palm/disk/internal";
import type { Entry } from "@palm/manifest";
import { KIND_TABLE } from "@palm/targets";
import type { Context, WriteOptions } from "../context";
import type { Goal } from "../pipeline/goal";
import { runPipeline } from "../pipeline/run";
import type { Report } from "../report";
import { checkRequest } from "../scope/request";
import { inScope, KIT } from "../scope/scope";
import { parseKind } from "../selector";
import { putting } from "../workspace/edits";
import { startingPoint } from "../workspace/targets";
import { wantedKey } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";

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
  const { kind: word, name } = checkRequest(request, "kind", "name");
  const kind = parseKind(word);
  return inScope(context, { ...request, run: "create", names: [kind ?? word, name] }, (scope) => {
    if (kind === undefined) {
      const message = `There is no kind "${word}". Use one of: ${KINDS.join(", ")}.`;
      throw new PalmError("E_USAGE", message, creating(nearest(word, KINDS, 1)[0] ?? "skill", name));
    }
    if (portableName(name) !== name || !isSafeName(name)) {
      const message = "A name that every harness accepts has lower-case letters, digits and hyphens.";
      throw new PalmError("E_USAGE", message, creating(kind, portableName(name) || `my-${kind}`));
    }
    return runPipeline(scope, {
      decide: (workspace) => decide(workspace, { kind, name }, request.targets),
    });
  });
}

const creating = (...names: string[]): { next: NextCommand } => ({ next: { run: "create", names } });

function decide(
  workspace: Workspace,
  entry: Pick<Entry, "kind" | "name">,
  targets: CreateRequest["targets"],
): Goal & { result: { files: string[] } } {
  const { scope, disk, lock } = workspace;
  const { kind, name } = entry;
  const { edits, narrowed, notes } = startingPoint(workspace, targets);
  const changes = Object.entries(KIND_TABLE[kind].template(name)).map(([path, text]): Change => {
    const content = { bytes: encode(text), executable: text.startsWith("#!") };
    return { path: disk.real(`${KIT}/${path}`), expect: undefined, content };
  });
  const taken = changes.find(({ path }) => exists(path) || disk.state(path).type !== "missing");
  if (taken) {
    const source = scope.name === "global" ? disk.show(disk.real(KIT)) : KIT;
    const next = { run: "install", source, names: [label(entry)] };
    const message = `${disk.show(taken.path)} already exists. To install it as it is:`;
    throw new PalmError("E_CONFLICT", message, { next });
  }
  const owner = lock.entries.find((other) => other.kind === kind && portableName(other.name) === name);
  if (owner) {
    const message = `The name is taken by ${label(owner)} from ${owner.source}. Pick another:`;
    throw new PalmError("E_CONFLICT", message, creating(kind, `our-${name}`));
  }
  return {
    edits: [...edits, putting(workspace, KIT, [{ ...entry, targets: narrowed }])],
    mode: { name: "add", named: new Set([wantedKey(KIT, entry)]) },
    files: { changes, prune: [] },
    notes,
    result: { files: changes.map(({ path }) => disk.show(path)) },
  };
}
