import { posix } from "node:path";
import {
  asList,
  asObject,
  asText,
  attempt,
  decode,
  filled,
  isObject,
  type Json,
  type JsonObject,
  joinPath,
  mapValues,
  type Note,
  omit,
  PalmError,
  parseYaml,
  pickBy,
  readFiles,
  yamlValue,
} from "@palm/core/internal";
import { isFolderAddress } from "@palm/sources/internal";
import { isUrl, kindOfFile, type PackageAddress, packageKey, parsePackage } from "../../resolve/apm-address";
import type { OpenSource } from "../../resolve/sources";
import {
  asItems,
  folderAddress,
  type Imported,
  type ImportedItem,
  type ImportedSource,
  type KnownKeys,
  leftOut,
  type ManifestInput,
  notThisFormat,
  otherKeys,
  readToolLock,
  textFields,
} from "./imported";

export const APM_MANIFEST = "apm.yml";
/** The folder in which a project or a package keeps its own entities. */
export const APM_FOLDER = ".apm";

const LOCKS = ["apm.lock.yaml", "apm.lock"] as const;
const SECTIONS = ["dependencies", "devDependencies"];
const NO_SCRIPTS = "palm runs no scripts.";
const NO_REGISTRY = "it comes from a registry, and palm reads git repositories and folders.";

const FILE_KEYS: KnownKeys = {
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

const PACKAGE_KEYS: KnownKeys = {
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

const SECTION_KEYS: KnownKeys = {
  read: ["apm", "mcp"],
  unsupported: { lsp: "palm installs no language servers." },
};

const TEXT_KEYS = ["name", "transport", "command", "args", "env", "cwd", "url", "headers", "tools"];
const REGISTRY_KEYS = ["registry", "version", "package"];

interface PackageContext {
  locked: JsonObject[];
  /** Whether `owner/repo` means a package in a registry. */
  hasDefaultRegistry: boolean;
}

/** Reads `apm.yml`. The lock beside it gives the commits, and the packages that others depend on. */
export function readApmYml({ text, file, read, has }: ManifestInput): Imported {
  const data = parse(text, file);
  if (!isObject(data) || (data.name === undefined && !SECTIONS.some((key) => isObject(data[key]))))
    throw notThisFormat(file, "APM", "it has no name and no dependencies");
  const lockName = LOCKS.find(has) ?? LOCKS[0];
  const [lock, ...lockNotes] = readToolLock(lockName, () => parse(read(lockName) ?? "", lockName));
  const locked = asItems(lock.dependencies).filter(isObject);
  const context = { locked, hasDefaultRegistry: asObject(data.registries).default !== undefined };
  const typed = asObject(yamlValue(parseYaml(text, file)) as Json);
  const targets = targetsIn(data.targets ?? data.target);
  const deployed = [lock.local_deployed_files, ...locked.map((entry) => entry.deployed_files)];
  return {
    targets: targets.includes("all") ? [] : targets,
    items: [
      // The project's own entities win over a package's, so they come first.
      ...(has(APM_FOLDER)
        ? [{ address: `./${APM_FOLDER}`, selection: { type: "everything" } } as const]
        : []),
      ...SECTIONS.flatMap((key) => readSection(key, withTypedKeys(data[key], typed[key]), context)),
      ...locked.filter(({ depth }) => Number(depth) > 1).map(readIndirect),
      ...Object.keys(asObject(data.scripts)).map((name) => leftOut(`the script ${name}`, NO_SCRIPTS)),
      ...otherKeys(data, FILE_KEYS),
      ...lockNotes,
    ],
    installed: deployed.filter(Array.isArray).flatMap((paths) => paths.flatMap((path) => asText(path) ?? [])),
  };
}

/** Every scalar stays text, which keeps `ref: 1.10` as written. A null is no value. */
function parse(text: string, file: string): Json | undefined {
  const clean = (value: Json): Json => {
    if (!isObject(value)) return Array.isArray(value) ? value.map(clean) : value;
    const given = pickBy(value, (item) => item !== "null" && item !== "~");
    return mapValues(given, clean);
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

function readSection(key: string, section: Json | undefined, context: PackageContext): ImportedItem[] {
  if (!isObject(section))
    return asItems(section).map(() => leftOut(key, "it must list them under apm or mcp."));
  const position = (list: string, index: number): string => `item ${index + 1} of ${key}.${list}`;
  return [
    ...asItems(section.apm).flatMap((item, index) => readPackage(item, position("apm", index), context)),
    ...asItems(section.mcp).flatMap((item, index) => readMcpItem(item, position("mcp", index))),
    ...otherKeys(section, SECTION_KEYS, key),
  ];
}

function readPackage(item: Json, position: string, context: PackageContext): ImportedItem | ImportedItem[] {
  const fields = isObject(item) ? item : { git: item };
  const { git, path, id, name } = textFields(fields);
  const title = git ?? id ?? name ?? path;
  if (title === undefined) return leftOut(position, "it names no package.");
  const what = `the package ${title}`;
  const isShorthand = !isObject(item) && !isFolderAddress(title) && !isUrl(title);
  if (id !== undefined || (isShorthand && context.hasDefaultRegistry)) return leftOut(what, NO_REGISTRY);

  const written =
    git === undefined
      ? { address: folderAddress(path ?? "") }
      : parsePackage(git, { isRepository: path !== undefined });
  const declared = git === undefined ? written : { ...written, path: path ?? written.path };
  const pin = context.locked.find((entry) =>
    fields.marketplace
      ? entry.marketplace_plugin_name === name
      : packageKey(lockedAddress(entry)) === packageKey(declared),
  );
  if (pin?.source === "registry") return leftOut(what, NO_REGISTRY);
  if (fields.marketplace && !pin)
    return leftOut(what, `it comes from a marketplace, and no ${LOCKS[0]} says which repository that means.`);
  if (!fields.marketplace && (git ?? path) === undefined) return leftOut(what, "it has no git or path.");

  // Only the lock knows where a shorthand's repository ends and its folder begins.
  const place = pin && (fields.marketplace || isShorthand) ? lockedAddress(pin) : declared;
  const ref = fields.marketplace ? place.ref : (asText(fields.ref) ?? declared.ref);
  const isCurrent = ref === undefined || ref === pin?.constraint || ref === pin?.resolved_ref;
  const source = sourceOf({ ...place, ref }, isCurrent ? pin : undefined, fields);
  return [source, ...otherKeys(fields, PACKAGE_KEYS, what)];
}

function readIndirect(entry: JsonObject): ImportedItem {
  if (entry.source === "registry") return leftOut(`the package ${asText(entry.repo_url)}`, NO_REGISTRY);
  return sourceOf(lockedAddress(entry), entry, { skills: entry.skill_subset, targets: entry.target_subset });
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
  fields: Partial<JsonObject>,
): ImportedSource {
  const skills = asList(fields.skills);
  const targets = filled(targetsIn(fields.targets));
  const common = { address, ref, commit: asText(pin?.resolved_commit), targets };
  const kind = kindOfFile(path);
  if (kind) return { ...common, selection: { type: "named", kind, path } };
  const narrowed = skills.includes("*") ? undefined : filled(skills);
  return { ...common, root: path, selection: { type: "package", skills: narrowed } };
}

function readMcpItem(item: Json, position: string): ImportedItem | ImportedItem[] {
  const fields = isObject(item) ? item : { name: item };
  const name = asText(fields.name);
  if (name === undefined) return leftOut(position, "it has no name.");
  if (fields.command === undefined && fields.url === undefined)
    return leftOut(
      `mcp:${name}`,
      "it is a name in a registry. Give its command or URL under mcp: in palm.yaml.",
    );
  const definition = omit(fields, ["name", ...REGISTRY_KEYS]);
  const references = { env: withReferences(fields.env), headers: withReferences(fields.headers) };
  return [
    { name, definition: { ...definition, ...references } },
    ...otherKeys(fields, { read: ["name", "registry", ...Object.keys(definition)] }, `mcp:${name}`),
  ];
}

/** APM also reads `<NAME>` as a variable. */
function withReferences(values: Json | undefined): JsonObject {
  const texts = pickBy(asObject(values), (value) => typeof value === "string");
  return mapValues(texts, (text) => String(text).replace(/<([A-Z_][A-Z0-9_]*)>/g, "$${$1}"));
}

/** What `git: parent` reads as. */
const PARENT = parsePackage("parent").address;

/** What a package depends on and the import does not bring. palm follows no source's word to another source. */
export async function unmetDependencies(
  source: OpenSource,
  line: ImportedSource,
  imported: readonly ImportedItem[],
): Promise<Note[]> {
  const { name } = source;
  const bytes = (await readFiles((await source.contents()).files, [APM_MANIFEST])).get(APM_MANIFEST);
  if (!bytes) return [];
  const needs = attempt(() => {
    const { dependencies } = asObject(parse(decode(bytes), `${name}/${APM_MANIFEST}`));
    return readSection("dependencies", dependencies, { locked: [], hasDefaultRegistry: false });
  });
  if (needs instanceof PalmError) return [leftOut(`what ${name} depends on`, needs.message)];
  // A package names another in its own repository by a relative path, or as `git: parent`.
  const anchored = (need: ImportedItem): ImportedItem => {
    if (!("address" in need)) return need;
    if (isFolderAddress(need.address))
      return { ...need, address: line.address, root: joinPath(line.root ?? "", need.address) };
    return need.address === PARENT ? { ...need, address: line.address } : need;
  };
  const brought = new Set(imported.flatMap(titleOf));
  const unmet = needs
    .map(anchored)
    .flatMap(titleOf)
    .filter((what) => !brought.has(what));
  return [
    ...unmet.map((what) => leftOut(what, `only ${name} asks for it. Install it by name if you need it.`)),
    ...needs
      .filter((need) => "code" in need)
      .map(({ fields, message }) => leftOut(`${fields}, which ${name} asks for`, message)),
  ];
}

/** The same for every spelling of one package or server. A note has none. */
function titleOf(item: ImportedItem): string | [] {
  if (!("address" in item)) return "definition" in item ? `mcp:${item.name}` : [];
  const path = item.selection.type === "named" ? item.selection.path : item.root;
  return `the package ${posix.normalize(packageKey({ address: item.address, path }))}`;
}

/** To APM, `agents` is an old name of its editor target, and `agent-skills` is the shared folder. */
function targetsIn(value: Json | undefined): string[] {
  return asList(value).map((name) => (name === "agents" ? "vscode" : name));
}
