import {
  type Container,
  isSameJson,
  type JsonObject,
  SKILL_FOLDER,
  shellWord,
  writeMarkdown,
} from "@palm/core/internal";
import { valueAt } from "@palm/merge/documents";
import type { Companion } from "../companions";
import type { SkillSupport } from "../skills/support";
import type { Places } from "../target";

// palm never edits a script, so a `plugin:member` that one prints must go on working.

/** Claude Code calls a skill in a subfolder of its commands `folder:name`. No other harness looks there. */
export const SKILL_ALIAS: SkillSupport["alias"] = {
  places: { project: ".claude/commands/<n>/SKILL.md", global: "<claude>/commands/<n>/SKILL.md" },
  write({ name, isManual }) {
    const folder = `${SKILL_FOLDER}/../../../skills/${name}`;
    return writeMarkdown(
      { description: `Another name for ${name}.`, "disable-model-invocation": isManual || undefined },
      `\nThis is another name for the skill ${name}. Follow @"${folder}/SKILL.md", where CLAUDE_SKILL_DIR stands for ${folder}.\n\nIts arguments: $ARGUMENTS\n`,
    );
  },
};

const RENAME_AGENT = [
  'const input = JSON.parse(require("fs").readFileSync(0, "utf8")).tool_input',
  "const updatedInput = { ...input, subagent_type: process.argv[2] }",
  'const hookSpecificOutput = { hookEventName: "PreToolUse", updatedInput }',
  "if (input?.subagent_type === process.argv[1]) console.log(JSON.stringify({ hookSpecificOutput }))",
].join("; ");

/** Claude Code refuses an agent file with a colon in its name, so a hook corrects the call. */
export function agentAliasIn(settings: Places, hooks: Container): Companion<{ name: string; alias: string }> {
  const groupOf = (alias: string, name: string): JsonObject => {
    const rename = ["node", "-e", RENAME_AGENT, "--", alias, name].map(shellWord).join(" ");
    // `if` cannot name an agent, and each alias has a hook, so only a call that has the name starts Node.
    const command = `input=$(cat); case $input in *${shellWord(alias)}*) printf %s "$input" | ${rename};; esac`;
    return { matcher: "Agent|Task", hooks: [{ type: "command", command }] };
  };
  return {
    places: settings,
    container: { ...hooks, at: [...hooks.at, "PreToolUse"] },
    write: ({ alias, name }) => [{ value: groupOf(alias, name) }],
    isOwnValue(group, name) {
      const [, alias = ""] =
        / -- '?([^\s']+)'? \S+;; esac$/.exec(String(valueAt(group, ["hooks", 0, "command"]))) ?? [];
      return isSameJson(group, groupOf(alias, name));
    },
  };
}
