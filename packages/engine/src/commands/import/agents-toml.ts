import { asList, asObject, asText, filled, isObject, type JsonObject, omit, own } from "@palm/core/internal";
import { parseDocument } from "@palm/merge";
import { isFolderKind } from "@palm/targets";
import {
  asItems,
  folderAddress,
  type Imported,
  type ImportedItem,
  type KnownKeys,
  leftOut,
  type ManifestInput,
  notThisFormat,
  otherKeys,
  readToolLock,
  textFields,
} from "./imported";

const LOCK = "agents.lock";
const NO_HOOKS = "palm installs hooks from a source. Put it in one, such as ./agent-kit.";
const NO_WAITING = "palm does not wait for a commit to age. It stays at the locked one until you update.";

const FILE_KEYS: KnownKeys = {
  read: ["version", "project", "defaultRepositorySource", "agents", "skills", "subagents", "mcp", "hooks"],
  unsupported: {
    trust: "palm keeps no list of allowed sources. It asks before it installs a program.",
    symlinks: "palm writes to each target's own folder, and makes no links.",
    minimum_release_age: NO_WAITING,
    minimum_release_age_exclude: NO_WAITING,
  },
};

/** The two lists of entities: the keys of an item, and where dotagents keeps its copy. */
const LISTS = {
  skills: { kind: "skill", keys: ["exclude"], copy: (name: string) => `.agents/skills/${name}` },
  subagents: { kind: "agent", keys: ["targets"], copy: (name: string) => `.agents/agents/${name}.md` },
} as const;

type List = keyof typeof LISTS;

/** Reads dotagents' `agents.toml`, with the commits from `agents.lock`. */
export function readAgentsToml({ text, file, read }: ManifestInput): Imported {
  const data = parseDocument(text, { format: "toml", file });
  if (!isObject(data) || String(data.version) !== "1")
    throw notThisFormat(file, "dotagents", "it does not say version = 1");
  const [lock, ...lockNotes] = readToolLock(LOCK, () =>
    parseDocument(read(LOCK) ?? "", { format: "toml", file: LOCK }),
  );
  const tables = (key: string): JsonObject[] => asItems(data[key]).map(asObject);
  const lists = Object.keys(LISTS) as List[];
  const entities = lists.flatMap((list) =>
    tables(list).flatMap((item, index) => readEntity(item, index, list, { data, lock })),
  );
  const hooks = tables("hooks").map(({ event }, index) =>
    leftOut(`hook ${index + 1} (${asText(event) ?? "no event"})`, NO_HOOKS),
  );
  const servers = tables("mcp").map(readMcpTable);
  return {
    targets: asList(data.agents),
    items: [...entities, ...servers, ...hooks, ...otherKeys(data, FILE_KEYS), ...lockNotes],
    installed: lists.flatMap((list) => copiesOf(list, asObject(lock[list]))),
  };
}

function readEntity(
  item: JsonObject,
  index: number,
  list: List,
  { data, lock }: Record<"data" | "lock", JsonObject>,
): ImportedItem | ImportedItem[] {
  const { kind, keys } = LISTS[list];
  const { name, source, path } = textFields(item);
  if (name === undefined) return leftOut(`item ${index + 1} of ${list}`, "it has no name.");
  const what = `${kind}:${name}`;
  if (source === undefined) return leftOut(what, "it has no source.");
  const place = parseSource(source, data.defaultRepositorySource === "gitlab");
  if (!place) return leftOut(what, `${source} is a website, and palm reads git repositories and folders.`);

  const ref = asText(item.ref) ?? place.ref;
  // What was locked for another source or ref says nothing about this one.
  const isCurrent = (entry: JsonObject): boolean => entry.source === source && entry.resolved_ref === ref;
  const locked = asObject(lock[list]);
  const pin = (name === "*" ? Object.values(locked) : [own(locked, name)]).map(asObject).find(isCurrent);
  const common = { ...place, ref, commit: asText(pin?.resolved_commit) };
  const rest = otherKeys(item, { read: ["name", "source", "ref", "path", ...keys] }, what);
  if (name === "*") {
    // A skill that is named anywhere in the file wins over a wildcard's.
    const named = asItems(data.skills).flatMap((other) => asText(asObject(other).name) ?? []);
    const exclude = [...asList(item.exclude), ...named];
    return [{ ...common, root: path, selection: { type: "skills", exclude } }, ...rest];
  }
  // A skill's `path:` source is its own folder, whatever name it has inside.
  const isOwnFolder = isFolderKind({ kind }) && source.startsWith("path:");
  const at = isOwnFolder ? "" : (path ?? asText(pin?.resolved_path));
  const targets = filled(asList(item.targets));
  return [{ ...common, selection: { type: "named", kind, name, path: at }, targets }, ...rest];
}

/** Undefined for a site that publishes skills under `/.well-known`. */
function parseSource(source: string, isGitLab: boolean): { address: string; ref?: string } | undefined {
  if (source.startsWith("path:")) return { address: folderAddress(source.slice("path:".length)) };
  if (source.startsWith("git:")) return { address: source.slice("git:".length).replace(/^\//, "file:///") };
  const [, host, path, ref] =
    /^(https?:\/\/git(?:hub|lab)\.com\/|git@[^:]+:)([^@]+)(?:@(.+))?$/.exec(source) ?? [];
  if (host) return { address: `${host.replace(/^http:/, "https:")}${path}`, ref };
  if (source.includes("://")) return undefined;
  const [repository = "", pinned] = source.replace(/^@/, "").split(/@(.*)/s);
  return { address: isGitLab ? `https://gitlab.com/${repository}` : repository, ref: pinned };
}

/** A skill that is written in dotagents' own folder is no copy. */
function copiesOf(list: List, locked: JsonObject): string[] {
  return Object.entries(locked)
    .filter(([, entry]) => !/^path:(\.\/)?(\.agents\/)?skills\//.test(asText(asObject(entry).source) ?? ""))
    .map(([name]) => LISTS[list].copy(name));
}

function readMcpTable(item: JsonObject, index: number): ImportedItem {
  const { env } = item;
  const name = asText(item.name);
  if (name === undefined) return leftOut(`item ${index + 1} of mcp`, "it has no name.");
  // dotagents lists the names of the variables to pass on.
  const variables = isObject(env) ? env : Object.fromEntries(asList(env).map((key) => [key, `\${${key}}`]));
  return { name, definition: { ...omit(item, ["name"]), env: variables } };
}
