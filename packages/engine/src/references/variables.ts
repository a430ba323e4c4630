import { INSTALLED_ROOT, PLUGIN_DATA, PLUGIN_ROOT, SKILL_FOLDER, SOURCE_ROOT } from "@palm/core/internal";
import { isExample, type PlaceOf, type TextPlace } from "./context";
import type { Referrer, Surroundings, Suspect } from "./reference";

const VARIABLE = /\$\{([A-Z_]{1,40}|user_config\.[\w.-]{1,200})\}/g;
/** No render may leave one of palm's own. */
const PALMS_OWN = [INSTALLED_ROOT, SOURCE_ROOT];
const FOLDERS = [PLUGIN_ROOT, PLUGIN_DATA, SKILL_FOLDER, ...PALMS_OWN];
const isSetting = (written: string): boolean => written.includes("user_config.");

/** The variables that only a plugin's runtime would fill in. */
export function unexpandedVariables(referrer: Referrer, _: Surroundings, placeOf: PlaceOf): Suspect[] {
  const { text, role } = referrer;
  if (!text.includes("${")) return [];
  const matches = [...text.matchAll(VARIABLE)].filter(
    ([written]) => FOLDERS.includes(written) || isSetting(written),
  );
  const mentions = matches.map(({ 0: written, 1: name = "", index: offset }) => ({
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
    if (PALMS_OWN.includes(written) && !explained.has(name)) return { ...found, isCertain: true };
    if (role === "support" || isSetIn(place.before, name)) return [];
    if (written === SKILL_FOLDER && referrer.expandsFolder()) return [];
    if (explained.has(name) && place.markup !== "inline") return [];
    return { ...found, isCertain: !isExample(place) };
  });
}

/** A folder's variable with no path after it, outside any command, is the subject of its sentence. */
function isTalkedAbout(name: string, { markup, before, after }: TextPlace): boolean {
  if (markup === "span") return before.endsWith("`") && after.startsWith("`");
  return markup === "prose" && !isSetting(name) && !/^["']?\//.test(after) && !/["=]$/.test(before);
}

/** Whether a command line, or a config's `env`, gives the variable a value. */
function isSetIn(text: string, name: string): boolean {
  return text.includes(`${name}=`) || text.includes(`"${name}":`);
}
