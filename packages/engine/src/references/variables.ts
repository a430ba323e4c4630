import { SKILL_FOLDER } from "@palm/core/internal";
import { isExample, type PlaceOf, type TextPlace } from "./context";
import type { Referrer, Surroundings, Suspect } from "./reference";

const VARIABLE =
  /\$\{(CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|SKILL_DIR)|PALM_(?:PLUGIN|SOURCE)_ROOT|user_config\.[\w.-]{1,200})\}/g;

/** The variables that only a plugin's runtime would fill in. */
export function unexpandedVariables(referrer: Referrer, _: Surroundings, placeOf: PlaceOf): Suspect[] {
  const { text, role } = referrer;
  const mentions = [...text.matchAll(VARIABLE)].map(({ 0: written, 1: name = "", index: offset }) => ({
    written,
    name,
    offset,
    place: placeOf(offset, written.length),
  }));
  const explained = new Set(mentions.flatMap(({ name, place }) => (isTalkedAbout(name, place) ? name : [])));
  return mentions.flatMap(({ written, name, offset, place }): Suspect | [] => {
    const message = `It has ${written}, which nothing fills in.`;
    const found = { code: "unexpanded-variable", written, offset, message } as const;
    if (role === "config") return isSetIn(text, name) ? [] : { ...found, isCertain: true };
    // These are palm's own, and no render may leave one.
    if (name.startsWith("PALM_") && !explained.has(name)) return { ...found, isCertain: true };
    if (role === "support" || isSetIn(place.before, name)) return [];
    if (written === SKILL_FOLDER && referrer.expandsFolder()) return [];
    if (explained.has(name) && place.markup !== "inline") return [];
    return { ...found, isCertain: !isExample(place) };
  });
}

/** A folder's variable with no path after it, outside any command, is the subject of its sentence. */
function isTalkedAbout(name: string, { markup, before, after }: TextPlace): boolean {
  if (markup === "span") return before.endsWith("`") && after.startsWith("`");
  return (
    markup === "prose" && !name.startsWith("user_config.") && !/^["']?\//.test(after) && !/["=]$/.test(before)
  );
}

/** Whether a command line, or a config's `env`, gives the variable a value. */
function isSetIn(text: string, name: string): boolean {
  return text.includes(`${name}=`) || text.includes(`"${name}":`);
}
