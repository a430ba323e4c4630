import { asList, asObject, isObject, type JsonObject, parentOf, portableName } from "@palm/core/internal";
import { parseDocument } from "@palm/merge";
import {
  folderAddress,
  type Imported,
  type ImportedItem,
  type KnownKeys,
  leftOut,
  type ManifestInput,
  type NamedSelection,
  notThisFormat,
  otherKeys,
  textFields,
} from "./imported";

const FILE_KEYS: KnownKeys = { read: ["version", "skills", "lastSelectedAgents", "dismissed"] };

const SKILL_KEYS: KnownKeys = {
  read: [
    ...["source", "sourceUrl", "sourceType", "ref", "skillPath"],
    // The tool's own bookkeeping.
    ...["computedHash", "skillFolderHash", "installedAt", "updatedAt", "pluginName", "via"],
  ],
  unsupported: { subagents: "palm installs a skill for a whole harness." },
};

const SOURCE_TYPES = ["github", "gitlab", "git", "local"];

/** Reads a project's `skills-lock.json` or the user's `.skill-lock.json`. Neither records a commit. */
export function readSkillsLock({ text, file }: ManifestInput): Imported {
  const data = parseDocument(text, { format: "jsonc", file });
  if (!isObject(data) || !isObject(data.skills))
    throw notThisFormat(file, "the skills CLI", "it has no skills map");
  const skills = Object.entries(data.skills).flatMap(([name, entry]) => readSkill(name, asObject(entry)));
  const names = skills.flatMap((item) =>
    "address" in item ? ((item.selection as NamedSelection).name ?? []) : [],
  );
  return {
    targets: asList(data.lastSelectedAgents),
    areTargetsRecent: true,
    items: [...skills, ...otherKeys(data, FILE_KEYS)],
    installed: names.map((name) => `.agents/skills/${portableName(name)}`),
  };
}

function readSkill(name: string, entry: JsonObject): ImportedItem | ImportedItem[] {
  const what = `skill:${name}`;
  const { source, sourceUrl, sourceType, skillPath, ref } = textFields(entry);
  // That registry only mirrors repositories on GitHub, and names each skill's.
  const type = sourceType === "autoskills-registry" ? "github" : sourceType;
  if (source === undefined) return leftOut(what, "it has no source.");
  if (type === undefined) return leftOut(what, "it has no sourceType.");
  if (!SOURCE_TYPES.includes(type))
    return leftOut(what, `its source is of the type ${type}, and palm reads git repositories and folders.`);
  // Without its URL, `group/repo` on another host would be taken for a repository on GitHub.
  if (type !== "github" && type !== "local" && sourceUrl === undefined && !source.includes(":"))
    return leftOut(what, `it has no sourceUrl, so the host of ${source} is unknown.`);

  const address = type === "local" ? folderAddress(source) : (sourceUrl ?? source);
  const path = skillPath && parentOf(skillPath.replaceAll("\\", "/"));
  const selection = { type: "named", kind: "skill", name, path } as const;
  return [{ address, ref, selection }, ...otherKeys(entry, SKILL_KEYS, what)];
}
