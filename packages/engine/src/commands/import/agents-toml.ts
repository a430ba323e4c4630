import { asList, asText, isObject, type JsonObject, omit, own } from "@palm/core/internal";
import { parseDocument } from "@palm/merge";
import { isFolderKind } from "@palm/targets";
import { asObject, eachItem, folderAddress, type Keys, notThisFormat, otherKeys, readLock } from "./fields";
import { combine, type Imported, type ImportedSource, leaveOut, type ManifestReader } from "./imported";

type Part = Partial<Imported>;
type Place = Pick<ImportedSource, "address" | "ref">;

const LOCK = "agents.lock";
const NO_WAITING = "palm does not wait for a commit to age. It stays at the locked one until you update.";

const FILE_KEYS: Keys = {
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

interface Setting {
  list: keyof typeof LISTS;
  data: JsonObject;
  lock: JsonObject;
}

/** Reads dotagents' `agents.toml`, with the commits from `agents.lock`. */
export const readAgentsToml: ManifestReader = ({ text, file, read }) => {
  const data = parseDocument(text, { format: "toml", file });
  if (!isObject(data) || String(data.version) !== "1")
    throw notThisFormat(file, "dotagents", "it does not say version = 1");
  const { lock, problem } = readLock(LOCK, () =>
    parseDocument(read(LOCK) ?? "", { format: "toml", file: LOCK }),
  );
  return combine([
    { targets: asList(data.agents) },
    ...(["skills", "subagents"] as const).flatMap((list) => [
      ...eachItem(data[list], (item, position) => readEntity(asObject(item), position, { list, data, lock })),
      { installed: copiesOf(list, asObject(lock[list])) },
    ]),
    ...eachItem(data.mcp, (item, position) => readServer(asObject(item), position)),
    ...eachItem(data.hooks, (item, position) => [
      leaveOut(
        `hook ${position} (${asText(asObject(item).event) ?? "no event"})`,
        "palm installs hooks from a source. Start one with palm create hook.",
      ),
    ]),
    otherKeys(data, FILE_KEYS),
    problem,
  ]);
};

function readEntity(item: JsonObject, position: number, { list, data, lock }: Setting): Part[] {
  const { kind, keys } = LISTS[list];
  const [name, source, path] = [item.name, item.source, item.path].map(asText);
  if (name === undefined) return [leaveOut(`item ${position} of ${list}`, "it has no name.")];
  const what = `${kind}:${name}`;
  if (source === undefined) return [leaveOut(what, "it has no source.")];
  const place = placeOf(source, data.defaultRepositorySource === "gitlab");
  if (!place) return [leaveOut(what, `${source} is a website, and palm reads git repositories and folders.`)];

  const { address } = place;
  const ref = asText(item.ref) ?? place.ref;
  // What was locked for another source or ref says nothing about this one.
  const isCurrent = (entry: JsonObject): boolean => entry.source === source && entry.resolved_ref === ref;
  const locked = asObject(lock[list]);
  const pin = (name === "*" ? Object.values(locked) : [own(locked, name)]).map(asObject).find(isCurrent);
  const common = { address, ref, commit: asText(pin?.resolved_commit) };
  const rest = otherKeys(item, { read: ["name", "source", "ref", "path", ...keys] }, what);
  if (name === "*") {
    // A skill that is named anywhere in the file wins over a wildcard's.
    const named = [data.skills ?? []].flat().flatMap((other) => asText(asObject(other).name) ?? []);
    const exclude = [...asList(item.exclude), ...named];
    return [{ sources: [{ ...common, root: path, selection: { type: "skills", exclude } }] }, rest];
  }
  // A skill's `path:` source is its own folder, whatever name it has inside.
  const isOwnFolder = isFolderKind({ kind }) && source.startsWith("path:");
  const selection = {
    type: "named",
    kind,
    name,
    path: isOwnFolder ? "" : (path ?? asText(pin?.resolved_path)),
  } as const;
  const targets = asList(item.targets);
  return [{ sources: [{ ...common, selection, targets: targets.length > 0 ? targets : undefined }] }, rest];
}

/** Undefined for a site that publishes skills under `/.well-known`. */
function placeOf(source: string, isGitLab: boolean): Place | undefined {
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
function copiesOf(list: Setting["list"], locked: JsonObject): string[] {
  return Object.entries(locked)
    .filter(([, entry]) => !/^path:(\.\/)?(\.agents\/)?skills\//.test(asText(asObject(entry).source) ?? ""))
    .map(([name]) => LISTS[list].copy(name));
}

function readServer(item: JsonObject, position: number): Part[] {
  const { env } = item;
  const name = asText(item.name);
  if (name === undefined) return [leaveOut(`item ${position} of mcp`, "it has no name.")];
  // dotagents lists the names of the variables to pass on.
  const variables = isObject(env) ? env : Object.fromEntries(asList(env).map((key) => [key, `\${${key}}`]));
  return [{ servers: [{ name, definition: { ...omit(item, ["name"]), env: variables } }] }];
}
