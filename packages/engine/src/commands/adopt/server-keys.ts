import {
  canonicalJson,
  filled,
  type JsonObject,
  label,
  omit,
  PalmError,
  type Server,
} from "@palm/core/internal";
import { isMarked, isPrivateValue, referenceTypedValues } from "@palm/guard/internal";
import { INLINE_SOURCE } from "@palm/manifest";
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
  unplaceableKeys,
} from "@palm/targets";
import type { ConfigEntry } from "../../inventory/found";
import { entityOf } from "../../render/build";
import { asWritten } from "../../resolve/inline-definition";
import { mergeHarnessKeys } from "../../resolve/inline-values";
import { locate, targetsOf } from "../../scope/scope";
import { locationsFor } from "../../scope/site";
import type { Workspace } from "../../workspace/workspace";
import type { Adopting } from "./adoption";
import type { Copy } from "./choose";

type ServerFile = ReturnType<typeof serverFilesOf>[number];

/** Settings that every harness gets where all copies agree on them. Otherwise each copy keeps its own. */
const SETTINGS = ["cwd", "includeTools", "excludeTools"] as const;

/** One server from its equal copies, which between them lose no key. */
export async function readCopies(
  workspace: Workspace,
  copy: Copy,
  name: string,
  { equals, literal }: Adopting,
): Promise<Server> {
  const chosen = readCopy(workspace, copy, name);
  const copies = [
    chosen,
    ...equals.filter((other) => other !== copy).map((other) => readCopy(workspace, other, name)),
  ];
  const installed = await installedAs(workspace, copy);
  const settings = SETTINGS.map((key) => {
    const isAgreed = copies.every(
      ({ server }) => canonicalJson(server[key]) === canonicalJson(chosen.server[key]),
    );
    const wasOwn = readServerFields({ command: name, ...installed?.harnessKeys?.[chosen.file?.id ?? ""] })[
      key
    ];
    // An edited copy says nothing of a filter that its harness cannot have.
    const isSilent = installed && key !== "cwd" && !chosen.file?.format.keys?.[key];
    return [key, isSilent || wasOwn ? installed?.[key] : isAgreed ? chosen.server[key] : undefined];
  });
  const marks = [...literal, ...standingValues(chosen.server, installed)];
  const server: Server = asWritten(
    {
      ...chosen.server,
      ...Object.fromEntries(settings),
      extra: {},
      headersCommand: undefined,
      literal: marks,
    },
    chosen.definition,
  );

  const sets = copies.flatMap(({ file, definition, server: { path } }) =>
    file ? [{ id: file.id, path, keys: leftoverKeys(definition, server, file.format) }] : [],
  );
  for (const { id, path, keys } of sets) {
    const differsIn = (other: JsonObject): string | undefined =>
      Object.keys(keys).find((key) => key in other && canonicalJson(other[key]) !== canonicalJson(keys[key]));
    const rival = sets.find((other) => other.id === id && differsIn(other.keys));
    if (rival) {
      const message = `${path} and ${rival.path} give ${label(server)} another ${differsIn(rival.keys)} each, and palm keeps one for ${id}. Make them agree.`;
      throw new PalmError("E_CONFLICT", message);
    }
  }
  const earlier = omit(
    installed?.harnessKeys ?? {},
    sets.map(({ id }) => id),
  );
  return {
    ...server,
    harnessKeys: filled(mergeHarnessKeys(earlier, ...sets.map(({ id, keys }) => ({ [id]: keys })))),
  };
}

function readCopy(
  workspace: Workspace,
  copy: Copy,
  name: string,
): { server: Server; definition: JsonObject; file: ServerFile | undefined } {
  const [{ inConfig, load, real, owner }] = copy;
  const path = workspace.disk.show(real);
  const entry = (inConfig as ConfigEntry).entry.value as JsonObject;
  if (load.codeIn?.(entry).length) {
    throw new PalmError(
      "E_UNSAFE",
      `${path} works out a value of ${name} by running code, which no other harness can. Write a variable there.`,
    );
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
function fileFor({ scope, disk, manifest }: Workspace, copy: Copy): ServerFile | undefined {
  const [{ real, name, inConfig }] = copy;
  const files = serverFilesOf(copy.map(({ target }) => target));
  const writers = locationsFor(scope, { kind: "mcp", name })
    .filter(({ path }) => disk.realAnywhere(locate(scope, path)) === real)
    .map(({ target }) => target);
  const rank = ({ target, format }: ServerFile): number =>
    Number(writers.includes(target)) * 4 +
    Number(format.container.at.at(-1) === inConfig?.container.at.at(-1)) * 2 +
    Number(writers.includes(target) && manifest?.targets.includes(target.id) === true);
  return files.toSorted((a, b) => rank(b) - rank(a))[0];
}

/** What palm installed, when the copy is an edit of that. The keys that its source passes on are each harness's own. */
async function installedAs(workspace: Workspace, [{ owner }]: Copy): Promise<Server | undefined> {
  const { scope } = workspace;
  const entity = await entityOf(workspace, owner, "mcp");
  if (!owner || !entity) return undefined;
  const keys = omit(extraKeys(entity), approvalKeys(scope.adapters));
  const passed = distributeKeys(keys, targetsOf(scope, owner.targets), { scope: scope.name });
  return { ...entity, path: owner.source, harnessKeys: mergeHarnessKeys(passed, entity.harnessKeys) };
}

/** Marks for the values that the user did not edit, and that stood in a source or in `palm.yaml` as no likely secret. */
function standingValues({ env, headers }: Server, installed: Server | undefined): string[] {
  if (!installed) return [];
  const [now, before] = [
    { ...env, ...headers },
    { ...installed.env, ...installed.headers },
  ];
  // The marks that palm added for a harmless value are worked out again, since a secret may stand there now.
  const automatic = referenceTypedValues({ ...installed, literal: [] }, "strict").server.literal ?? [];
  const marked = (installed.literal ?? []).filter((mark) => !automatic.includes(mark));
  const standing = Object.entries(now).filter(
    ([name, value]) =>
      before[name] === value &&
      isPrivateValue(name, value, "strict") &&
      (installed.path !== INLINE_SOURCE || !isPrivateValue(name, value, "likely")),
  );
  const isEdited = (mark: string): boolean =>
    Object.keys(now).some((name) => isMarked([mark], name) && now[name] !== before[name]);
  return [...marked.filter((mark) => !isEdited(mark)), ...standing.map(([name]) => name)];
}
