import { cleanText, type Refer, replaceSlots, type Slot } from "../values";
import { isSetting, namesIdentifier } from "./names";
import { isComputed, isLikelySecret, looksGenerated, type Strictness, SWITCH, TOKEN_SHAPE } from "./shapes";

export interface Cleaning {
  refer: Refer;
  strictness: Strictness;
  /** A shell reads the text, so what follows a `$` is computed. */
  isShell?: boolean;
  /** Called with the name of each value that stays although the rule for sources would replace it. */
  onKept?: (name: string) => void;
}

/** What follows the `@` of a package or an image. Any other `@` stands between a login and a host. */
const VERSION = String.raw`(?:[v^~]?\d+(?:\.\d+){0,2}(?:-[\w.]{1,40})?|latest|next|alpha|beta|canary|nightly|stable|main|master|HEAD|[0-9a-f]{7,40})(?![\w.(-])|sha256:`;

const SLOTS: readonly (Slot & { isNotForShell?: boolean })[] = [
  // A password may hold a slash. In a web address, digits before one are a port.
  {
    pattern: /(?<head>https?:\/\/[^\s/:@]{0,200}:)(?!\d+\/)(?<value>[^\s/]{1,500}|[^\s@]{1,500})(?=@)/g,
    name: "password",
  },
  {
    pattern: /(?<head>(?<!https?):\/\/[^\s/:@]{0,200}:)(?<value>[^\s?"']{1,500}|[^\s@]{1,500})(?=@)/g,
    name: "password",
  },
  {
    pattern: new RegExp(
      String.raw`(?<head>(?<![^\s="'])(?!(?:npm|jsr|github|gitlab|mailto):)(?:jdbc:oracle:\w{1,9}:)?[\w-]{1,80}[:/](?!\S{0,80}//))(?<value>[^\s"']{1,200})(?=@(?!${VERSION}))`,
      "g",
    ),
    name: "password",
  },
  { pattern: /(?<head>; ?(?<name>[\w ]{1,40})=)(?<value>[^;]{1,500})/g, isNotForShell: true },
  { pattern: /(?<head>(?<![\w.-])(?<name>[\w.-]{1,80})=')(?<value>(?:[^'\\]|\\.){1,500})(?=')/g },
  { pattern: /(?<head>(?<![\w.-])(?<name>[\w.-]{1,80})=")(?<value>(?:[^"\\]|\\.){1,500})(?=")/g },
  { pattern: /(?<head>"(?<name>[\w-]{1,80})": ?)(?<value>\d{4,40})(?![\w.])/g },
  { pattern: /(?<head>(?<![\w.-])(?<name>[\w.-]{1,80})=["']?)(?<value>[^\s"'\x60&;|]{1,2000})/g },
  { pattern: /(?<head>["'](?<name>[\w-]{1,80})(?:": ?"|: ))(?!Bearer |Basic )(?<value>[^"']{1,2000})/g },
];

const QUERY_VALUE = /(?<=[?&](?<name>[\w.-]{1,80})=)(?<value>[^\s&#"'$]{1,2000})(?![^\s&#"'])/g;

/** A long word, unless it is a host, or pins a package, an image or a commit. */
const UNPINNED_WORD =
  /(?<![\w+@#-]|\/\/|sha\d{1,3}[:=-]|\/[\w.-]{1,80}:|\/(?:commit|blob|tree|archive|raw)\/|githubusercontent\.com\/[\w./-]{1,200})(?<head>(?<name>[\w-]{1,80})=)?(?<value>[\w+-]{8,2000}={0,2})(?![\w@=])/g;

const MAX_DEPTH = 3;

const LOCAL_PATH = /^(?:[\w-]{1,80}=)?(?:[.~]{0,2}|\$\{?\w{1,80}\}?)\/\S*$/;

/** Replaces the secrets inside a URL, a connection string, a JSON text or a line of text. */
export function cleanTypedText(text: string, cleaning: Cleaning, depth = 0): string {
  const { refer, strictness, isShell } = cleaning;
  const slots = SLOTS.filter(({ isNotForShell }) => !(isShell && isNotForShell));
  const named = replaceSlots(text, slots, (name, value, slot) => {
    if (isComputed(value, isShell)) return value;
    if (isLikelySecret(name, value, strictness)) return refer([name], value);
    // The value may have slots of its own, as in `--url=https://host?code=…`.
    const isNested = !slot.name && value.includes("=") && depth < MAX_DEPTH;
    return isNested ? cleanTypedText(value, cleaning, depth + 1) : value;
  });
  const withoutQuery = replaceSlots(named, [{ pattern: QUERY_VALUE }], (name, value) =>
    isPrivateInQuery(name, value, strictness) ? refer([name], value) : value,
  );
  const known = cleanText(withoutQuery, refer).replace(TOKEN_SHAPE, (token) => refer(["token"], token));
  if (LOCAL_PATH.test(known)) return known;
  return replaceSlots(known, [{ pattern: UNPINNED_WORD }], (name, word) =>
    looksGenerated(word, strictness) && !namesIdentifier(name) ? refer([name || "key"], word) : word,
  );
}

/** A name of one letter says nothing of its value, and letters run together with digits are seldom a setting. */
function isPrivateInQuery(name: string, value: string, strictness: Strictness): boolean {
  if (strictness === "likely" || SWITCH.test(value)) return false;
  if (strictness === "private") return true;
  const isMixed = /^[a-z0-9]+$/i.test(value) && /\d/.test(value) && /\D/.test(value);
  const isNamed = isSetting(name, value) || namesIdentifier(name);
  return value.length >= 6 && !isNamed && (name.length === 1 || isMixed);
}
