import { isObject, type Json, mapValues } from "@palm/core/internal";
import { cleanText, isSecret } from "../values";
import { cleanScript, cleanWords } from "./arguments";
import { namesIdentifier } from "./names";
import { isLikelySecret } from "./shapes";
import { type Cleaning, cleanTypedText } from "./text";
import { isPrivateValue } from "./variables";

const VARIABLE_MAP = /^(?:env|environment|headers|http_headers)$/;
const SCRIPT = /^(?:command|bash|powershell|headersHelper)$/;

/** A harness works these out when it loads its config. */
const COMPUTED = /^(?:Bearer )?(?:\$?\{(?:env|file|input):[^{}]+\}|\$[A-Z_][A-Z0-9_]*)$/;

/** Any part of a harness's config, with references in place of its secrets. `path` has the keys that lead to it. */
export function cleanSettings(value: Json, cleaning: Cleaning, path: readonly string[] = []): Json {
  const [key = "", parent = ""] = path.toReversed();
  if (isObject(value))
    return mapValues(value, (item, name) => cleanSettings(item, cleaning, [...path, name]));
  if (Array.isArray(value)) {
    const isCommand = /^(?:args|command)$/.test(key) && value.every((item) => typeof item === "string");
    return isCommand ? cleanWords(value, cleaning) : value.map((item) => cleanSettings(item, cleaning, path));
  }
  const { refer, strictness } = cleaning;
  if (typeof value === "number")
    return isLikelySecret(key, String(value), strictness) ? refer([key], String(value)) : value;
  // The values of Codex's `env_http_headers` are the names of variables.
  if (typeof value !== "string" || COMPUTED.test(value) || parent === "env_http_headers") return value;
  if (VARIABLE_MAP.test(parent)) return isPrivateValue(key, value, strictness) ? refer([key], value) : value;
  if (SCRIPT.test(key)) return cleanScript(value, cleaning);
  // The path of a login server's address names a tenant, which is public.
  if (/^o?auth$/i.test(parent) && /^https:\/\/[^\s@?#]+$/.test(value)) return cleanText(value, refer);
  if (namesIdentifier(key) && !isLikelySecret(key, value, strictness)) return value;
  const isWhole = isLikelySecret(key, value, strictness) || isSecret(key, value);
  if (isWhole) return refer([key], value);
  // A part that has no name of its own goes by the key that the user sees in the config.
  const named: Cleaning["refer"] = (words, part) => refer(words[0] === "key" ? [key] : words, part);
  return cleanTypedText(value, { ...cleaning, refer: named });
}
