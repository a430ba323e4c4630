import { asText, quietly } from "@palm/core/internal";
import type { Companion } from "../companions";
import { tidyBody } from "../markdown";
import type { ManualSkill } from "../skills/support";
import type { Places } from "../target";
import { parseToml, writeToml } from "../toml";

/** A command has no escape. It drops an empty shell block after it has looked for files, so one splits a trigger unseen. */
const NOTHING = "!{}";

/** A skill that is switched off has no `/name` either, so a command with its text takes that over. */
export function manualSkillsIn(settings: Places): Companion<ManualSkill>[] {
  return [
    {
      places: settings,
      container: { format: "jsonc", at: ["skills", "disabled"], holds: "items", isSensitive: true },
      write: ({ name }) => [{ value: name }],
      isOwnValue: (value, name) => value === name,
    },
    manualCommandsIn({ project: ".gemini/commands/<n>.toml", global: "<gemini>/commands/<n>.toml" }),
  ];
}

export function manualCommandsIn(places: Places): Companion<ManualSkill> {
  return {
    places,
    write: (skill) => [{ value: writeToml({ description: skill.description, prompt: promptOf(skill) }) }],
    isOwnValue(text) {
      const prompt = quietly(() => asText(parseToml(String(text), "").prompt));
      return prompt !== undefined && !/@\{|!\{(?!\})/.test(prompt);
    },
  };
}

function promptOf({ body, description, folder, scope }: ManualSkill): string {
  // The file tools refuse a path outside the workspace.
  const how = scope === "global" ? " Read its files with the shell." : "";
  const lead = folder
    ? `The folder of this skill is \`${folder}\`, and its paths start there.${how}\n\n`
    : "";
  return (lead + (tidyBody(body) || description))
    .split("$ARGUMENTS")
    .map((text) => text.replace(/[!@](?=\{)|\{(?=\{args\}\})/g, `$&${NOTHING}`))
    .reduce((before, text) => `${before}${/[!@]$/.test(before) ? NOTHING : ""}{{args}}${text}`);
}
