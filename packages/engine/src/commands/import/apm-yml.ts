import {
  asList,
  asText,
  defined,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  omit,
  parseYaml,
  yamlValue,
} from "@palm/core/internal";
import { isFolderAddress } from "@palm/sources/internal";
import { isUrl, kindOfFile, type PackageAddress, packageKey, parsePackage } from "./apm-address";
import { asObject, eachItem, folderAddress, type Keys, notThisFormat, otherKeys, readLock } from "./fields";
import { combine, type Imported, type ImportedSource, leaveOut, type ManifestReader } from "./imported";

type Part = Partial<Imported>;

export const APM_MANIFEST = "apm.yml";
/** The folder in which a project or a package keeps its own entities. */
export const APM_FOLDER = ".apm";

const LOCKS = ["apm.lock.yaml", "apm.lock"] as const;
const SECTIONS = ["dependencies", "devDependencies"];
const NO_REGISTRY = "it comes from a registry, and palm reads git repositories and folders.";

const FILE_KEYS: Keys = {
  read: [
    ...[...SECTIONS, "target", "targets", "scripts"],
    // These describe the project as a package, and install nothing.
    ...["$schema", "name", "version", "description", "author", "license", "type", "includes"],
  ],
  unsupported: {
    registries: "palm reads git repositories and folders.",
    compilation: "palm has no compile step. It writes each target's own instruction files.",
    policy: "palm has no policies.",
    marketplace: "palm publishes nothing.",
  },
};

const PACKAGE_KEYS: Keys = {
  read: [
    "git",
    "path",
    "ref",
    "skills",
    "targets",
    "type",
    "allow_insecure",
    "name",
    "marketplace",
    "version",
  ],
  unsupported: { alias: "palm installs each entity under its own name. Rename one with as in palm.yaml." },
};

const TEXT_KEYS = ["name", "transport", "command", "args", "env", "cwd", "url", "headers", "tools"];
const REGISTRY_KEYS = ["registry", "version", "package"];

interface Setting {
  locked: JsonObject[];
  /** Whether `owner/repo` means a package in a registry. */
  hasDefaultRegistry: boolean;
}

/** Reads `apm.yml`. The lock beside it gives the commits, and the packages that others depend on. */
export const readApmYml: ManifestReader = ({ text, file, read, has }) => {
  const data = parse(text, file);
  if (!isObject(data) || (data.name === undefined && !SECTIONS.some((key) => isObject(data[key]))))
    throw notThisFormat(file, "APM", "it has no name and no dependencies");
  const lockName = LOCKS.find(has) ?? LOCKS[0];
  const { lock, problem } = readLock(lockName, () => parse(read(lockName) ?? "", lockName));
  const locked = [lock.dependencies ?? []].flat().filter(isObject);
  const setting = { locked, hasDefaultRegistry: asObject(data.registries).default !== undefined };
  const typed = asObject(yamlValue(parseYaml(text, file)) as Json);
  const targets = asList(data.targets ?? data.target);
  return combine([
    { targets: targets.includes("all") ? [] : targets },
    // The project's own entities win over a package's, so they come first.
    { sources: has(APM_FOLDER) ? [{ address: `./${APM_FOLDER}`, selection: { type: "everything" } }] : [] },
    ...SECTIONS.flatMap((key) => readSection(key, withTypedKeys(data[key], typed[key]), setting)),
    ...locked.filter(({ depth }) => Number(depth) > 1).map(readIndirect),
    {
      installed: [lock.local_deployed_files, ...locked.map((entry) => entry.deployed_files)].flatMap(pathsIn),
    },
    ...Object.keys(asObject(data.scripts)).map((name) =>
      leaveOut(`the script ${name}`, "palm runs no scripts."),
    ),
    otherKeys(data, FILE_KEYS),
    problem,
  ]);
};

/** What a package's own `apm.yml` depends on. */
export function needsOf(text: string, file: string): Imported {
  const setting = { locked: [], hasDefaultRegistry: false };
  return combine(readSection("dependencies", asObject(parse(text, file)).dependencies, setting));
}

/** Every scalar stays text, which keeps `ref: 1.10` as written. A null is no value. */
function parse(text: string, file: string): Json | undefined {
  const clean = (value: Json): Json => {
    if (!isObject(value)) return Array.isArray(value) ? value.map(clean) : value;
    const given = Object.entries(value).filter(([, item]) => item !== "null" && item !== "~");
    return Object.fromEntries(given.map(([key, item]) => [key, clean(item)]));
  };
  return clean(yamlValue(parseYaml(text, file, "failsafe")) as Json);
}

/** A server's further keys go to a harness, which tells `9` from `"9"`. */
function withTypedKeys(section: Json | undefined, typed: Json | undefined): Json | undefined {
  if (!isObject(section) || !Array.isArray(section.mcp)) return section;
  const servers = [asObject(typed).mcp].flat();
  const mcp = section.mcp.map((item, index) =>
    isObject(item) ? { ...item, ...omit(asObject(servers[index]), TEXT_KEYS) } : item,
  );
  return { ...section, mcp };
}

function pathsIn(value: Json | undefined): string[] {
  return Array.isArray(value) ? value.flatMap((item) => asText(item) ?? []) : [];
}

function readSection(key: string, section: Json | undefined, setting: Setting): Part[] {
  if (!isObject(section))
    return eachItem(section, () => [leaveOut(key, "it must list them under apm or mcp.")]);
  return [
    ...eachItem(section.apm, (item, position) =>
      readPackage(item, `item ${position} of ${key}.apm`, setting),
    ),
    ...eachItem(section.mcp, (item, position) => readServer(item, `item ${position} of ${key}.mcp`)),
    otherKeys(
      section,
      { read: ["apm", "mcp"], unsupported: { lsp: "palm installs no language servers." } },
      key,
    ),
  ];
}

function readPackage(item: Json, position: string, { locked, hasDefaultRegistry }: Setting): Part[] {
  const fields = isObject(item) ? item : { git: item };
  const [git, path, id, name] = [fields.git, fields.path, fields.id, fields.name].map(asText);
  const title = git ?? id ?? name ?? path;
  if (title === undefined) return [leaveOut(position, "it names no package.")];
  const what = `the package ${title}`;
  const isShorthand = !isObject(item) && !isFolderAddress(title) && !isUrl(title);
  if (id !== undefined || (isShorthand && hasDefaultRegistry)) return [leaveOut(what, NO_REGISTRY)];

  const written =
    git === undefined
      ? { address: folderAddress(path ?? "") }
      : parsePackage(git, { isRepository: path !== undefined });
  const declared = git === undefined ? written : { ...written, path: path ?? written.path };
  const pin = locked.find((entry) =>
    fields.marketplace
      ? entry.marketplace_plugin_name === name
      : packageKey(lockedAddress(entry)) === packageKey(declared),
  );
  if (pin?.source === "registry") return [leaveOut(what, NO_REGISTRY)];
  if (fields.marketplace && !pin)
    return [
      leaveOut(what, `it comes from a marketplace, and no ${LOCKS[0]} says which repository that means.`),
    ];
  if (!fields.marketplace && (git ?? path) === undefined) return [leaveOut(what, "it has no git or path.")];

  // Only the lock knows where a shorthand's repository ends and its folder begins.
  const place = pin && (fields.marketplace || isShorthand) ? lockedAddress(pin) : declared;
  const ref = fields.marketplace ? place.ref : (asText(fields.ref) ?? declared.ref);
  const isCurrent = ref === undefined || ref === pin?.constraint || ref === pin?.resolved_ref;
  const source = sourceOf({ ...place, ref }, isCurrent ? pin : undefined, fields);
  return [{ sources: [source] }, otherKeys(fields, PACKAGE_KEYS, what)];
}

function readIndirect(entry: JsonObject): Part {
  if (entry.source === "registry") return leaveOut(`the package ${asText(entry.repo_url)}`, NO_REGISTRY);
  const subsets = defined({ skills: entry.skill_subset, targets: entry.target_subset });
  return { sources: [sourceOf(lockedAddress(entry), entry, subsets)] };
}

function lockedAddress(entry: JsonObject): PackageAddress {
  const folder = asText(entry.anchored_local_path ?? entry.local_path);
  if (folder !== undefined) return { address: folderAddress(folder) };
  const repository = asText(entry.materialization_repo_url ?? entry.repo_url) ?? "";
  const host = [entry.host, entry.port].flatMap((part) => asText(part) ?? []).join(":");
  const isWhole = host === "" || isUrl(repository);
  return {
    address: parsePackage(isWhole ? repository : `${host}/${repository}`, { isRepository: true }).address,
    path: asText(entry.virtual_path),
    ref: asText(entry.constraint ?? entry.resolved_ref),
  };
}

function sourceOf(
  { address, path, ref }: PackageAddress,
  pin: JsonObject | undefined,
  fields: JsonObject,
): ImportedSource {
  const [skills = [], targets = []] = [fields.skills, fields.targets].map((list) => asList(list));
  const common = {
    address,
    ref,
    commit: asText(pin?.resolved_commit),
    targets: targets.length > 0 ? targets : undefined,
  };
  const kind = kindOfFile(path);
  if (kind) return { ...common, selection: { type: "named", kind, path } };
  const isNarrowed = skills.length > 0 && !skills.includes("*");
  return { ...common, root: path, selection: { type: "package", skills: isNarrowed ? skills : undefined } };
}

function readServer(item: Json, position: string): Part[] {
  const fields = isObject(item) ? item : { name: item };
  const name = asText(fields.name);
  if (name === undefined) return [leaveOut(position, "it has no name.")];
  if (fields.command === undefined && fields.url === undefined)
    return [
      leaveOut(`mcp:${name}`, "it is a name in a registry. Give its command or URL to palm install mcp."),
    ];
  const definition = omit(fields, ["name", ...REGISTRY_KEYS]);
  const references = { env: withReferences(fields.env), headers: withReferences(fields.headers) };
  return [
    { servers: [{ name, definition: { ...definition, ...references } }] },
    otherKeys(fields, { read: ["name", "registry", ...Object.keys(definition)] }, `mcp:${name}`),
  ];
}

/** APM also reads `<NAME>` as a variable. */
function withReferences(values: Json | undefined): JsonObject {
  const texts = Object.entries(asObject(values)).filter(
    (entry): entry is [string, string] => typeof entry[1] === "string",
  );
  return mapValues(Object.fromEntries(texts), (value) => value.replace(/<([A-Z_][A-Z0-9_]*)>/g, "$${$1}"));
}
