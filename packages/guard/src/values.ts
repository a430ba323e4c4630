import { hasReference, partsOf, variableName } from "@palm/core/internal";
import { replaceTokens } from "./secrets";

/** Gives the reference that stands for a value, named after `words`. */
export type Refer = (words: string[], value: string) => string;

const SECRET_WORD =
  /(?:^|_)(?:[A-Z]*(?:TOKEN|SECRET|PASSWORD|PASSWD|APIKEY)|API_KEY|ACCESS_KEY|PRIVATE_KEY)(?:_|$)/;
const SECRET_ENDING =
  /(?:^|_)(?:KEY|PASS|PASSPHRASE|PWD|PAT|CREDENTIALS?|AUTH|AUTHORIZATION|BEARER|COOKIE|DSN|SIG|SIGNATURE)$/;
/** `TOKEN_URL` and `PASSWORD_FILE` are about a secret, and are none. */
const HARMLESS_ENDING =
  /_(?:URL|URI|ENDPOINT|FILE|PATH|DIR|ID|NAME|TYPE|MODE|LIMIT|BUDGET|COUNT|SIZE|TTL|HEADER|ENV|VAR|STDIN)$/;
const PLAIN_VALUE = /^(?:true|false|none|oauth2?|[01]|(?:\.{0,2}|~)\/[\w./-]*)$/i;
const PLACEHOLDER =
  /^(?:your[_ -][\w -]{1,80}|<[\w -]{1,80}>|\{[A-Z_]{2,80}\}|[\w-]{1,80}[_-]here|(?:replace|change)[_-]?me)$/i;

function isSecretName(name: string): boolean {
  const words = variableName(name);
  return (SECRET_WORD.test(words) || SECRET_ENDING.test(words)) && !HARMLESS_ENDING.test(words);
}

/**
 * Whether a whole value is a secret by the rule for sources. A default inside a reference is a literal too.
 * Trusted hashes cover what this rule replaces, so it cannot change. `isLikelySecret` is the one that can.
 */
export function isSecret(name: string, value: string): boolean {
  if (hasReference(value)) return fallbacksIn(value).some((fallback) => isSecret(name, fallback));
  if (value === "" || PLAIN_VALUE.test(value)) return false;
  return isSecretName(name) || isPlaceholder(value) || looksRandom(value);
}

export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value);
}

function looksRandom(text: string): boolean {
  const isMixed = [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(text));
  return /^[\w+=-]{28,}$/.test(text) && isMixed && !/[a-z]{9}/.test(text);
}

const VALUE = String.raw`[^\s"'\x60&;|,#()]{1,500}`;

/** A place in a longer text where a secret can stand. Its pattern has a head that stays, a name, and the value. */
export type Slot = { pattern: RegExp; name?: string };

const SLOTS: readonly Slot[] = [
  { pattern: /(?<head>:\/\/[^\s/:@]{0,200}:)(?<value>[^\s/]{1,500})(?=@)/g, name: "password" },
  { pattern: /(?<head>https?:\/\/)(?<value>[^\s/:@]{12,500})(?=@)/g, name: "token" },
  {
    pattern: /(?<head>hooks\.slack\.com\/services\/\w{1,40}\/\w{1,40}\/)(?<value>\w{20,100})/g,
    name: "token",
  },
  // For other programs, such as docker, `-u a:b` is a user and a group.
  {
    pattern: new RegExp(
      `(?<head>\\bcurl (?:[^|;&\\n]{0,300} )?(?:-u|--user) ["']?[^\\s:"']{0,200}:)(?<value>${VALUE})`,
      "g",
    ),
    name: "password",
  },
  { pattern: new RegExp(`(?<head>\\b(?:Bearer|Basic) )(?<value>${VALUE})`, "g"), name: "token" },
  { pattern: new RegExp(`(?<head>(?<![\\w.-])(?<name>[\\w.-]{1,80})=["']?)(?<value>${VALUE})`, "g") },
  { pattern: new RegExp(`(?<head>(?<!\\S)--(?<name>[\\w-]{1,80}) ["']?)(?!-)(?<value>${VALUE})`, "g") },
  {
    pattern: new RegExp(
      `(?<head>["'](?<name>[\\w-]{1,80})(?:": ?"|: ))(?!Bearer |Basic )(?<value>${VALUE})`,
      "g",
    ),
  },
];

/** Replaces the secrets inside a URL, a connection string, a JSON text or a command line. */
export function cleanText(text: string, refer: Refer): string {
  const named = replaceSlots(text, SLOTS, (name, value) =>
    // A value that a shell or a harness computes is no literal.
    !/^[$\\]|^\{env:/.test(value) && isSecret(name, value) ? refer([name], value) : value,
  );
  const withoutTokens = replaceTokens(named, (token) => refer(["token"], token));
  if (!/^https?:\/\//i.test(withoutTokens)) return withoutTokens;
  return withoutTokens.replace(/(?<=[^/]\/)[^/?#]+/g, (segment) =>
    looksRandom(segment) || isPlaceholder(segment) ? refer(["key"], segment) : segment,
  );
}

export function fallbacksIn(value: string): string[] {
  return partsOf(value).flatMap((part) => (part.type === "variable" && part.fallback ? [part.fallback] : []));
}

/** The text with the value in each slot changed, one slot after another. */
export function replaceSlots(
  text: string,
  slots: readonly Slot[],
  change: (name: string, value: string, slot: Slot) => string,
): string {
  for (const slot of slots) {
    text = text.replace(slot.pattern, (...details: unknown[]) => {
      const groups = details.at(-1) as Record<string, string | undefined>;
      const { head = "", name = slot.name ?? "", value = "" } = groups;
      return head + change(name, value, slot);
    });
  }
  return text;
}

/** Whether a value is a secret by the rule for sources, or has one inside it. */
export function holdsSecret(name: string, value: string): boolean {
  return isSecret(name, value) || cleanText(value, () => "") !== value;
}
