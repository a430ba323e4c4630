import { asList, asText, isObject, type Json, parentOf, portableName } from "@palm/core/internal";
import { parseDocument } from "@palm/merge";
import { asObject, folderAddress, type Keys, notThisFormat, otherKeys } from "./fields";
import { combine, type Imported, leaveOut, type ManifestReader } from "./imported";

const FILE_KEYS: Keys = { read: ["version", "skills", "lastSelectedAgents", "dismissed"] };

const SKILL_KEYS: Keys = {
  read: [
    ...["source", "sourceUrl", "sourceType", "ref", "skillPath"],
    // The tool's own bookkeeping.
    ...["computedHash", "skillFolderHash", "installedAt", "updatedAt", "pluginName", "via"],
  ],
  unsupported: { subagents: "palm installs a skill for a whole harness." },
};

const SOURCE_TYPES = ["github", "gitlab", "git", "local"];

/** Reads a project's `skills-lock.json` or the user's `.skill-lock.json`. Neither records a commit. */
export const readSkillsLock: ManifestReader = ({ text, file }) => {
  const data = parseDocument(text, { format: "jsonc", file });
  if (!isObject(data) || !isObject(data.skills))
    throw notThisFormat(file, "the skills CLI", "it has no skills map");
  const imported = combine([
    { targets: asList(data.lastSelectedAgents) },
    ...Object.entries(data.skills).flatMap(([name, entry]) => readSkill(name, entry)),
    otherKeys(data, FILE_KEYS),
  ]);
  return { ...imported, areTargetsRecent: true };
};

function readSkill(name: string, value: Json): Partial<Imported>[] {
  const entry = asObject(value);
  const what = `skill:${name}`;
  const [source, url, type, file] = [entry.source, entry.sourceUrl, entry.sourceType, entry.skillPath].map(
    asText,
  );
  if (source === undefined) return [leaveOut(what, "it has no source.")];
  if (type === undefined) return [leaveOut(what, "it has no sourceType.")];
  if (!SOURCE_TYPES.includes(type))
    return [
      leaveOut(what, `its source is of the type ${type}, and palm reads git repositories and folders.`),
    ];
  // Without its URL, `group/repo` on another host would be taken for a repository on GitHub.
  if (type !== "github" && type !== "local" && url === undefined && !source.includes(":"))
    return [leaveOut(what, `it has no sourceUrl, so the host of ${source} is unknown.`)];

  const address = type === "local" ? folderAddress(source) : (url ?? source);
  const path = file && parentOf(file.replaceAll("\\", "/"));
  return [
    {
      sources: [{ address, ref: asText(entry.ref), selection: { type: "named", kind: "skill", name, path } }],
      installed: [`.agents/skills/${portableName(name)}`],
    },
    otherKeys(entry, SKILL_KEYS, what),
  ];
}
