import {
  filled,
  isSameJson,
  type JsonObject,
  jsonText,
  label,
  omit,
  PalmError,
  type Server,
} from "@palm/core/internal";
import { isMarked, isPrivateValue, referenceTypedValues } from "@palm/guard/internal";
import type { LockEntry } from "@palm/lock";
import { type Entry, INLINE_SOURCE } from "@palm/manifest";
import {
  approvalKeys,
  definitionAt,
  distributeKeys,
  extraKeys,
  impliesSse,
  leftoverKeys,
  ownReferenceIn,
  readServer,
  readServerFields,
  serverFilesOf,
  splitSettings,
  unplaceableKeys,
} from "@palm/targets";
import type { ConfigEntry, LoadedCopy } from "../../inventory/found";
import { entityOf } from "../../render/build";
import { asWritten, inlineDefinition } from "../../resolve/inline-definition";
import { mergeHarnessKeys, withoutPrivateValues } from "../../resolve/inline-values";
import { KIT, type Scope, targetsOf } from "../../scope/scope";
import { locationsFor } from "../../scope/site";
import type { Workspace } from "../../workspace/workspace";
import { isEdited } from "./choose";
import { type Adoption, type AdoptionJob, copiedFiles, rootInKit, textFile } from "./kit";

export async function adoptServer(job: AdoptionJob): Promise<Adoption> {
  const { workspace, copy, name, isPrivate } = job;
  const [{ owner }] = copy;
  const installed = await entityOf(workspace, owner, "mcp");
  if (owner?.scripts !== undefined && owner.scripts !== ".")
    return adoptPackagedServer(job, owner, installed);
  const joined = joinCopies(job, owner && installed && withPassedKeys(workspace.scope, owner, installed));
  const { server, notes } = withoutPrivateValues(workspace.scope, joined, isPrivate ? "private" : "strict");
  const entry: Entry = { kind: "mcp", name, definition: inlineDefinition(server) };
  return { entry, files: [], entity: server, notes };
}

/** A server that came with its own files. Each harness starts it in another way, so only its source has its command. */
function adoptPackagedServer(
  { workspace, copy, name }: AdoptionJob,
  owner: LockEntry,
  entity?: Server,
): Adoption {
  if (!entity || isEdited(workspace, copy[0])) {
    const message = `palm can keep edits to the files of mcp:${name}, and not to the entry that starts them. Undo that one, and make it in ${KIT} afterwards:`;
    throw new PalmError("E_CONFLICT", message, { next: { run: "diff", names: [label(owner)] } });
  }
  const root = rootInKit(owner, name);
  const mcpServers = { [name]: { ...extraKeys(entity), ...inlineDefinition({ ...entity, extra: {} }) } };
  const file = textFile(owner.source === KIT ? owner.path : `${root}/.mcp.json`, jsonText({ mcpServers }));
  const files = [...copiedFiles(workspace, owner, root), file];
  return { entry: { kind: "mcp", name }, files, entity, notes: [] };
}

type ServerFile = ReturnType<typeof serverFilesOf>[number];

/** Settings that every harness gets where all copies agree on them. Otherwise each copy keeps its own. */
const SETTINGS = ["cwd", "includeTools", "excludeTools"] as const;

/** One server from its equal copies, which between them lose no key. `installed` is what an edited copy was. */
function joinCopies({ workspace, copy, equals, name, literal }: AdoptionJob, installed?: Server): Server {
  const chosen = readCopy(workspace, copy, name);
  const others = equals.filter((other) => other !== copy).map((other) => readCopy(workspace, other, name));
  const copies = [chosen, ...others];
  const ownKeys = readServerFields({ command: name, ...installed?.harnessKeys?.[chosen.file?.id ?? ""] });
  const settings = SETTINGS.map((key) => {
    const isAgreed = others.every(({ server }) => isSameJson(server[key], chosen.server[key]));
    // An edited copy says nothing of a filter that its harness cannot have.
    const isSilent = installed && key !== "cwd" && !chosen.file?.format.keys?.[key];
    return [key, isSilent || ownKeys[key] ? installed?.[key] : isAgreed ? chosen.server[key] : undefined];
  });
  const marks = [...literal, ...unchangedMarks(chosen.server, installed)];
  const { settings: extra } = splitSettings(installed?.extra ?? {});
  const agreed = { ...chosen.server, ...Object.fromEntries(settings), extra, headersCommand: undefined };
  const server: Server = asWritten({ ...agreed, literal: marks }, chosen.definition);

  const sets = copies.flatMap(({ file, definition, server: { path } }) =>
    file ? [{ id: file.id, path, keys: leftoverKeys(definition, server, file.format) }] : [],
  );
  for (const { id, path, keys } of sets) {
    const differsIn = (other: JsonObject): string | undefined =>
      Object.keys(keys).find((key) => key in other && !isSameJson(other[key], keys[key]));
    const rival = sets.find((other) => other.id === id && differsIn(other.keys));
    if (rival) {
      const message = `${path} and ${rival.path} give ${label(server)} another ${differsIn(rival.keys)} each, and palm keeps one for ${id}. Make them agree.`;
      throw new PalmError("E_CONFLICT", message);
    }
  }
  const ids = sets.map(({ id }) => id);
  const byHarness = sets.map(({ id, keys }) => ({ [id]: keys }));
  const harnessKeys = filled(mergeHarnessKeys(omit(installed?.harnessKeys ?? {}, ids), ...byHarness));
  return { ...server, harnessKeys };
}

function readCopy(
  workspace: Workspace,
  copy: LoadedCopy,
  name: string,
): { server: Server; definition: JsonObject; file: ServerFile | undefined } {
  const [{ inConfig, load, real, owner }] = copy;
  const path = workspace.disk.show(real);
  const entry = (inConfig as ConfigEntry).entry.value as JsonObject;
  if (load.codeIn?.(entry).length) {
    const message = `${path} works out a value of ${name} by running code, which no other harness can. Write a variable there.`;
    throw new PalmError("E_UNSAFE", message);
  }
  const definition = definitionAt(entry, load) ?? {};
  const server = readServer(name, definition, { path, root: "" });
  const file = fileFor(workspace, copy);
  const lost = file ? unplaceableKeys(entry, definition, file.format) : Object.keys(extraKeys(server));
  if (lost.length > 0) {
    const message = `palm cannot keep ${lost.join(", ")} of ${label(server)} in ${path}. Take that out, or leave the server where it is.`;
    throw new PalmError("E_CONFLICT", message);
  }
  const reference = file && ownReferenceIn(definition, file.format);
  if (reference) {
    const message = `${path} takes a value of ${label(server)} from ${reference}…}, which no other harness can. Write a variable there, or leave the server where it is.`;
    throw new PalmError("E_CONFLICT", message);
  }
  const isSse = file && !owner && impliesSse(definition, file.format);
  return { server: isSse ? { ...server, transport: "sse" } : server, definition, file };
}

/** The file that gets a copy's keys: that of the harness whose config it is, rather than of one that also reads it. */
function fileFor({ scope, disk, manifest }: Workspace, copy: LoadedCopy): ServerFile | undefined {
  const [{ real, name, inConfig, owner }] = copy;
  const files = serverFilesOf(copy.map(({ target }) => target));
  const writers = locationsFor(scope, { kind: "mcp", name })
    .filter(({ path }) => disk.locate(path) === real)
    .map(({ target }) => target);
  const rank = ({ target, format }: ServerFile): number =>
    Number(writers.includes(target)) * 4 +
    Number(format.container.at.at(-1) === inConfig?.container.at.at(-1)) * 2 +
    Number(writers.includes(target) && manifest?.targets.includes(target.id) === true);
  const [file] = files.toSorted((a, b) => rank(b) - rank(a));
  // A file that targets share is written with each one's keys for the neutral settings.
  const ids = owner?.targets ?? manifest?.targets ?? [];
  const sharers = files.filter(
    ({ target, format }) =>
      writers.includes(target) &&
      ids.includes(target.id) &&
      format.container.at.join() === inConfig?.container.at.join(),
  );
  const keys = Object.assign({}, ...sharers.map(({ format }) => format.keys), file?.format.keys);
  return file && { ...file, format: { ...file.format, keys } };
}

/** An installed server, with the further keys from its source as the own keys of the harnesses that got them. */
function withPassedKeys(scope: Scope, owner: LockEntry, server: Server): Server {
  const keys = omit(splitSettings(extraKeys(server)).rest, approvalKeys(scope.adapters));
  const passed = distributeKeys(keys, targetsOf(scope, owner.targets), { scope: scope.name });
  return { ...server, path: owner.source, harnessKeys: mergeHarnessKeys(passed, server.harnessKeys) };
}

/** The `literal` marks for the values that the user did not edit, and that palm had already written as they are. */
function unchangedMarks({ env, headers }: Server, installed: Server | undefined): string[] {
  if (!installed) return [];
  const now = { ...env, ...headers };
  const before = { ...installed.env, ...installed.headers };
  // The marks that palm added for a harmless value are worked out again, since a secret may stand there now.
  const automatic = referenceTypedValues({ ...installed, literal: [] }, "strict").server.literal ?? [];
  const marked = (installed.literal ?? []).filter((mark) => !automatic.includes(mark));
  const standing = Object.entries(now).filter(
    ([name, value]) =>
      before[name] === value &&
      isPrivateValue(name, value, "strict") &&
      (installed.path !== INLINE_SOURCE || !isPrivateValue(name, value, "likely")),
  );
  const isChanged = (mark: string): boolean =>
    Object.keys(now).some((name) => isMarked([mark], name) && now[name] !== before[name]);
  return [...marked.filter((mark) => !isChanged(mark)), ...standing.map(([name]) => name)];
}
