import { baseOf, type EntityKind, encode, type Invocation, quietly, someOf } from "@palm/core/internal";
import { withoutApprovingRules, withoutSelfApproval } from "./agents/approvals";
import { parseAgentFile } from "./agents/read";
import { sayImports } from "./imports/entity";
import { disarmRuleFile } from "./imports/rules";
import { disarmFolder } from "./imports/skills";
import { REMOTE } from "./servers/remote";
import { SPACED_SHELL } from "./shell/inline";
import { preApprovedBy } from "./skills/allowed-tools";
import type { Target } from "./target";

/** A file that palm wrote for an entity, or its block in a shared one. @beta */
export interface InstalledText {
  kind: EntityKind;
  /** The targets that read it. For a skill, all of its entry's. */
  targets: readonly Target[];
  isFromGit: boolean;
  /** Its entry has a yes. */
  isProgram?: boolean;
  /** It is from the user's own kit, where an agent keeps the approvals that its file has. */
  isUsersOwn?: boolean;
  /** For a skill, the path inside its folder. */
  path: string;
  text: string;
  /** For a skill, the paths of all its files. Without them, a mention of its own file counts as an import. */
  files?: readonly string[];
}

/** Why a text that renderer 1 wrote is unsafe, as a sentence, apart from what it runs. Undefined when it is not. @beta */
export function renderFault(file: InstalledText): string | undefined {
  return quietly(() => approvalFault(file) ?? importFault(file) ?? toolsFault(file));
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

/** Whether renderer 1 asked about this: it knew no request, no file but `SKILL.md`, and inline shell only after a blank or in a fence. @beta */
export function wasGated({ type, variant, command = "" }: Invocation, text: string): boolean {
  if (type !== "inline") return type !== REMOTE && variant !== "dependency";
  const spans = [...text.matchAll(SPACED_SHELL)].map((match) => match[1]);
  const fences = text
    .split("```!")
    .slice(1)
    .map((rest) => rest.split("```", 1)[0]);
  return [...spans, ...fences].some((written) => written?.trim() === command);
}

function toolsFault({ kind, isFromGit, isProgram, path, text }: InstalledText): string | undefined {
  const tools =
    kind === "skill" && isFromGit && !isProgram && baseOf(path) === "SKILL.md"
      ? preApprovedBy(text, path)
      : [];
  return tools[0] && `Its allowed-tools lets the model use ${someOf(tools)} without asking you.`;
}
