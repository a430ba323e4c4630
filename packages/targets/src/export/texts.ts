import {
  type Entity,
  INSTALLED_ROOT,
  joinPath,
  PLUGIN_ROOT,
  parentOf,
  relativePath,
  SKILL_FOLDER,
  SOURCE_ROOT,
} from "@palm/core/internal";
import { mapTexts, usageAt } from "../folders/texts";
import { mapBlocks } from "../markdown";
import type { Placement } from "../rendered";
import type { PluginRoot } from "./format";

const VARIABLE = /\$\{(?:PALM_(?:PLUGIN|SOURCE)_ROOT|CLAUDE_SKILL_DIR)\}/g;

/** A harness that fills in no folder still tells the model where a skill lies, so the model fills this in. */
const SKILL_PLACEHOLDER = "<skill-dir>";
const EXPLANATION = `\`${SKILL_PLACEHOLDER}\` stands for the folder that holds this skill's SKILL.md.`;

/** A skill, agent or rule whose texts name the plugin's folders wherever a harness installs it. */
export function withPluginFolders<T extends Entity>(
  entity: T,
  { target, path }: Placement,
  root: PluginRoot,
): T {
  const isSkill = "files" in entity;
  const inText = root.inTexts[entity.kind];
  return mapTexts(entity, (text, { isMain, path: inSkill }) => {
    if (text.search(VARIABLE) === -1) return text;
    const folder = parentOf(isSkill ? joinPath(path, inSkill) : path);
    const fromSkill = isSkill ? `${SKILL_PLACEHOLDER}/${relativePath(path, "")}` : PLUGIN_ROOT;
    const plugin = (isMain && inText) || fromSkill;
    const skill = isMain && inText ? `${inText}/${path}` : SKILL_PLACEHOLDER;
    const placed = mapBlocks(text, (block, isFenced) =>
      block.replace(VARIABLE, (variable, at: number) => {
        if (variable === SKILL_FOLDER) return !isSkill || target.skills?.expandsFolder ? variable : skill;
        const isLink = variable === SOURCE_ROOT && usageAt(block, at, isFenced) === "prose";
        if (isLink) return relativePath(folder, "");
        // The author's own harness gets the author's own words.
        return variable === INSTALLED_ROOT && inText === PLUGIN_ROOT ? PLUGIN_ROOT : plugin;
      }),
    );
    const isNew = placed.includes(SKILL_PLACEHOLDER) && !text.includes(SKILL_PLACEHOLDER);
    return isNew ? `${placed.trimEnd()}\n\n${EXPLANATION}\n` : placed;
  });
}
