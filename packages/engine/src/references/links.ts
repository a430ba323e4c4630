import { posix } from "node:path";
import { baseOf, isWithin, parentOf, SKILL_FOLDER } from "@palm/core/internal";
import { isExample, type PlaceOf } from "./context";
import type { Referrer, Surroundings, Suspect } from "./reference";

/** The target of an inline link or of a link's definition. One with a scheme, a root or a placeholder does not match. */
const LINK =
  /\](?:\(<([\p{L}\p{N}_.][\p{L}\p{N}_@+./ -]{0,300})(?=[>#])|(?:\(|: (?=\.))([\p{L}\p{N}_.][\p{L}\p{N}_@%+./-]{0,300})(?=[)#?\r\n]| "|$))/gu;
const FILE_OR_FOLDER = /\.[a-z]\w{0,7}$|\w\/$/i;
const PLACEHOLDER =
  /(?:^|[/_.-])(?:path\/to|foo|bar|my|your|some|other|example|name|file|x+)(?:$|[/_.-])|\.\.\./i;
/** Where a link is to the skill's own file, and not to one that the user's project is to have. */
const OWN_FILE = /^(?:\.\.?\/|(?:references?|scripts|assets|templates|resources)\/|[a-z\d_-]+\.md$)/;

/** The relative Markdown links that lead nowhere. */
export function deadLinks(referrer: Referrer, installed: Surroundings, placeOf: PlaceOf): Suspect[] {
  const { path: file, text, role, folder } = referrer;
  if (role === "config" || !text.includes("]")) return [];
  return [...text.matchAll(LINK)].flatMap(({ 0: whole, 1: inAngles, 2: plain = "", index }): Suspect | [] => {
    const written = inAngles ?? plain;
    const way = withoutEscapes(written);
    const path = posix.join(parentOf(file), way);
    // The model also tries a path from the skill's folder, and from the project's root.
    const isReached = (from: string): boolean => installed.exists(posix.join(from, way));
    if (!FILE_OR_FOLDER.test(way) || installed.exists(path) || [folder ?? ".", "."].some(isReached))
      return [];
    const offset = index + whole.length - written.length;
    const place = placeOf(offset, written.length);
    if (place.markup !== "prose") return [];
    const found = { code: "dead-link", written, offset } as const;
    const message = `It links to ${written}, which is not there.`;
    if (isWithin(path, installed.assets)) return { ...found, message, isCertain: true };
    const sibling = folder && siblingAt(path, folder);
    if (sibling && !installed.exists(posix.join(parentOf(folder), sibling)))
      return { ...found, message, isCertain: false, needs: { kind: "skill", name: sibling } };
    if (PLACEHOLDER.test(way) || isExample(place)) return [];
    const isOwn = folder === undefined ? way.startsWith("../") : OWN_FILE.test(way);
    return { ...found, message, isCertain: role === "main" && isOwn };
  });
}

/** Installed skills lie side by side, so a path may lead into the folder of another. */
function siblingAt(path: string, folder: string): string | undefined {
  const [name, ...rest] = path.slice(parentOf(folder).length + 1).split("/");
  return isWithin(path, parentOf(folder)) && rest.length > 0 && name !== baseOf(folder) ? name : undefined;
}

function withoutEscapes(written: string): string {
  try {
    return decodeURI(written);
  } catch {
    return written;
  }
}

const FOLDER_PATH = /(\.palm\/assets|\$\{[A-Z_]{1,40}\})"?\/([\w@+./-]{1,300})(?![\w@+./*{<[$%-])/g;
/** A path with another ending may be one that a program is to write. */
const TO_READ_OR_RUN = /\.(?:md|sh|py|[cm]?[jt]s|rb)$/;

/** The paths into an asset folder, or from a skill's folder, that lead nowhere. */
export function deadPaths(referrer: Referrer, installed: Surroundings, placeOf: PlaceOf): Suspect[] {
  const { text, role, folder } = referrer;
  if (role === "config" || !(text.includes(".palm/") || text.includes(SKILL_FOLDER))) return [];
  return [...text.matchAll(FOLDER_PATH)].flatMap(({ 1: start = "", 2: rest = "", index: offset }) => {
    const isAsset = start.startsWith(".");
    const way = rest.replace(/(?<![./])\.{1,3}$/, "");
    const base = isAsset ? installed.assets : start === SKILL_FOLDER && folder;
    if (!base || installed.exists(posix.join(base, way))) return [];
    const written = `${start}/${way}`;
    const place = placeOf(offset, written.length);
    // A link and an unexpanded variable have their own findings.
    if (/\]\([./]*$/.test(place.before.slice(-40)) || !(isAsset || referrer.expandsFolder())) return [];
    const isMeant = role === "main" && !isExample(place) && !PLACEHOLDER.test(baseOf(way));
    const message = `It names ${written}, which is not there.`;
    return { code: "dead-link", written, offset, message, isCertain: isMeant && TO_READ_OR_RUN.test(way) };
  });
}
