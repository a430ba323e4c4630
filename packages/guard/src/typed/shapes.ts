import { hasReference, mapParts } from "@palm/core/internal";
import { replaceTokens } from "../secrets";
import { fallbacksIn, isPlaceholder, isSecret } from "../values";
import { isAboutSecret, namesIdentifier, soundsSecret } from "./names";

/**
 * Which values of the user's own count as secrets. `likely` takes those with a sign of one, `strict` also each
 * variable and header that is not plainly harmless, and `private` also the settings that tell of a person or place.
 * @beta
 */
export type Strictness = "likely" | "strict" | "private";

export const SWITCH = /^(?:|true|false|yes|no|on|off|none|null|oauth2?|[01])$/i;

/** A key in base64 can start with a slash too, so an absolute path counts only with an extension. */
export const FILE_PATH =
  /^(?:(?:\.{1,2}|~)\/[\w ./-]*|\/[\w ./-]*\.[a-z]\w{0,5}|\w[\w./-]*\.(?:json|toml|ya?ml|txt|pem|p12))$/i;

/** Tokens that their form gives away: a JWT, and a chat bot's `id:key`. */
export const TOKEN_SHAPE = /eyJ[\w-]{8,4000}\.[\w-]{2,8000}\.[\w-]{0,2000}|(?<!\d)\d{8,12}:[\w-]{20,200}/g;

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/i;
const BASE64 = /^(?=.{0,200}[a-z])(?=.{0,200}[A-Z])[A-Za-z0-9][A-Za-z0-9+/]{23,2000}={0,2}$/;

/** Whether a word was made by a machine, as keys are. Names have their digits in one run, at their end. */
export function looksGenerated(word: string, strictness: Strictness): boolean {
  const shortest = strictness === "private" ? 8 : 16;
  const isMixed = (piece: string): boolean =>
    piece.length >= shortest && (piece.match(/\d+/g)?.length ?? 0) > 1;
  const pieces = BASE64.test(word) ? [word] : /^[\w+=-]+$/.test(word) ? word.split(/[_-]/) : [];
  return /^[0-9a-f]{32,}$/i.test(word) || (pieces.length > 0 && UUID.test(word)) || pieces.some(isMixed);
}

/** What may stand around references in a secret's place: a scheme, a URL, a path, JSON, or other names. */
const AROUND_REFERENCES = /^(?:(?:Bearer|Basic|Token|ApiKey) )?\W*$|:\/\/|^\0\/|^[{[]|=\0/i;

/** Whether the text beside a value's references only joins them. In `ab${cd}` it may be part of a password. */
export function onlyJoinsReferences(value: string): boolean {
  const outline = mapParts(value, (part) => (part.type === "text" ? part.text : "\0"));
  return hasReference(value) && AROUND_REFERENCES.test(outline);
}

/** Whether a harness works a value out, or the shell does that reads it. */
export function isComputed(value: string, isShell = false): boolean {
  return /\{(?:env|file|input):/.test(value) || (isShell && /[$`]/.test(value));
}

/** Whether a value's name or its whole shape says that it is a secret. */
export function isLikelySecret(name: string, value: string, strictness: Strictness): boolean {
  if (fallbacksIn(value).some((fallback) => isLikelySecret(name, fallback, strictness))) return true;
  if (SWITCH.test(value) || FILE_PATH.test(value) || onlyJoinsReferences(value)) return false;
  return soundsSecret(name, value) || (!namesIdentifier(name) && looksGenerated(value, strictness));
}

/** Whether the rule for sources takes a file's name or a way to log in for a secret: `--auth interactive`. */
export function isMistakenForSecret(name: string, value: string): boolean {
  const isPlain = FILE_PATH.test(value) || (/auth$/i.test(name) && isAboutSecret(name, value));
  return (
    isPlain && isSecret(name, value) && !isPlaceholder(value) && replaceTokens(value, () => "") === value
  );
}
