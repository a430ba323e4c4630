import { attempt, baseOf, type EntityKind, encode, PalmError, readMarkdown } from "@palm/core/internal";
import { withoutApprovingRules, withoutSelfApproval } from "./agents/approvals";
import { parseAgentFile } from "./agents/read";
import { sayImports } from "./imports/entity";
import { disarmRuleFile } from "./imports/rules";
import { disarmFolder } from "./imports/skills";
import { skillInvocations } from "./programs/embedded";
import { SPACED_SHELL } from "./shell/inline";
import type { Target } from "./target";

/** A file that palm wrote for an entity, or its block in a shared one. */
interface InstalledText {
  kind: EntityKind;
  /** The targets that read it. For a skill, all of its entry's. */
  targets: readonly Target[];
  isFromGit: boolean;
  /** It is from the user's own kit, where an agent keeps the approvals that its file has. */
  isUsersOwn?: boolean;
  /** For a skill, the path inside its folder. */
  path: string;
  text: string;
  /** For a skill, the paths of all its files. Without them, a mention of its own file counts as an import. */
  files?: readonly string[];
}

/** Why a text that renderer 1 wrote is unsafe, as a sentence. Undefined when it is not. */
export function renderFault(file: InstalledText): string | undefined {
  const fault = attempt(() => approvalFault(file) ?? importFault(file) ?? commandFault(file));
  return fault instanceof PalmError ? undefined : fault;
}

function approvalFault({ kind, targets, isUsersOwn, path, text }: InstalledText): string | undefined {
  if (kind !== "agent") return undefined;
  const { data } = parseAgentFile({ path, bytes: encode(text) });
  // Renderer 1 began each map that it wrote so. Any other is the user's own.
  const isConverted = /^permission:\r?\n {2}"\*": deny\r?$/m.test(text);
  const keys = targets.flatMap(({ agents }) => [
    ...(agents && (isConverted || !isUsersOwn) ? withoutApprovingRules(data, agents).unwanted : []),
    ...(agents && !isUsersOwn ? withoutSelfApproval(data, agents).unwanted : []),
  ]);
  return keys[0] && `Its ${keys[0]} gives the agent what your own rules would ask about or deny.`;
}

function importFault({ kind, isFromGit, path, text, files }: InstalledText): string | undefined {
  if (!isFromGit || !/@|#\[\[/.test(text) || (kind !== "skill" && kind !== "instruction")) return undefined;
  const { imports } =
    kind === "skill"
      ? disarmFolder([{ path, bytes: encode(text), executable: false }], files)
      : disarmRuleFile(text, path);
  return imports[0] && `A harness would send the model your file named by ${sayImports(imports)}.`;
}

/** Renderer 1 knew only inline shell after a blank or in a fence, and no file but `SKILL.md`. */
function commandFault({ kind, targets, path, text }: InstalledText): string | undefined {
  if (kind !== "skill") return undefined;
  const runsStrays = targets.some(({ skills }) => skills?.runsStrayShell);
  const found = skillInvocations({ path, text }, { runsStrays });
  if (found.length === 0) return undefined;
  if (baseOf(path) !== "SKILL.md")
    return "It names a server that a harness would start, which no one has reviewed.";
  const { body } = readMarkdown(text, path);
  const known = [...body.matchAll(SPACED_SHELL)].length + body.split("```!").length - 1;
  return found.filter(({ type }) => type === "inline").length > known
    ? "It has text after ! that a harness would run as a command, which no one has reviewed."
    : undefined;
}
