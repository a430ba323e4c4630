import {
  encode,
  type Instruction,
  oneLine,
  portableName,
  type Skill,
  truncate,
  writeMarkdown,
} from "@palm/core/internal";
import type { Companion } from "../companions";
import { filesWithoutImports } from "../imports/entity";
import { escapeRuleText } from "../imports/rules";
import type { Trigger } from "../instructions/support";
import { formatGlobs, sourceComment, withPlainLinks } from "../instructions/text";
import { MAX_DESCRIPTION_LENGTH, tidyBody } from "../markdown";
import type { RenderSetting } from "../places";
import { withoutInlineShell } from "../shell/inline";
import { MANUAL_KEY } from "../skills/manual";
// What stands in for a rule where a harness cannot hold it, or must not hold it a second time.

/** The file with a rule's text, for pointers and imports that have no harness's file to name. */
export const RULE_TEXT: Companion<string> = {
  places: { project: ".palm/rules/<n>.md", global: "<palm>/rules/<n>.md" },
  write: (value) => [{ value }],
  isOwnValue: () => true,
};

/** The names that a rule's skill can have. The second is for when a real skill has the first. @beta */
export function skillNamesFor(rule: string): [string, string] {
  const name = portableName(rule);
  return [name, portableName(`${name.slice(0, 59)}-rule`)];
}

/** A manual rule as a skill that only the user starts, or an on-request rule as one that the model may ask for. */
export function skillOf(rule: Instruction, name: string, folder: string, setting: RenderSetting): Skill {
  const description = truncate(oneLine(rule.description ?? `The rule ${name}.`), MAX_DESCRIPTION_LENGTH);
  const body = withoutInlineShell(withPlainLinks(tidyBody(rule.body), `${folder}/SKILL.md`, setting));
  const data = {
    name,
    description: withoutInlineShell(escapeRuleText(description).text),
    [MANUAL_KEY]: rule.activation === "manual" || undefined,
  };
  const bytes = encode(writeMarkdown(data, `\n${sourceComment(setting)}${body}`));
  const { files } = filesWithoutImports([{ path: "SKILL.md", bytes, executable: false }]);
  return { kind: "skill", name, path: rule.path, description, files, isCommand: false };
}

/** The one line that tells the model when to read a rule's file. */
export function pointerTo(
  file: string,
  { activation, globs }: Trigger,
  rule: Instruction,
  name: string,
): string {
  const topic = truncate(oneLine(rule.description ?? name), MAX_DESCRIPTION_LENGTH);
  const when = {
    always: "before you start.",
    glob: `before you work on files that match ${formatGlobs(globs)}.`,
    request: `when this is relevant: ${topic}`,
    manual: `only when the user asks for the rule ${name}.`,
  };
  return escapeRuleText(`Read the rule in \`${file.replaceAll("`", "?")}\` ${when[activation]}\n`).text;
}

/** Whether a rendered text only leads to a rule that lies elsewhere. @beta */
export function isRuleLink(text: string): boolean {
  return /^(?:Read the rule in `[^\n]+|@\S+\/rules\/\S+)$/.test(text.trim());
}
