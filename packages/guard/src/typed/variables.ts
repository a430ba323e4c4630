import { fallbacksIn, holdsSecret } from "../values";
import { isSetting, NUMBER } from "./names";
import {
  FILE_PATH,
  isLikelySecret,
  isMistakenForSecret,
  onlyJoinsReferences,
  type Strictness,
  SWITCH,
} from "./shapes";
import { cleanTypedText } from "./text";

/** Words that are settings. Any other could be a password, unless it is shorter than a service would accept. */
const COMMON_WORD =
  /^(?:trace|debug|info|warn|warning|error|fatal|verbose|quiet|silent|development|dev|test|staging|production|prod|local|localhost|auto|default|all|always|never|enabled|disabled|read-?only|stdio|https?|sse|json|text|utf-?8)$/i;

const SHORT_WORD = /^[a-z]{1,5}$/;

/** Whether the value of a variable or a header must not be written. */
export function isPrivateValue(name: string, value: string, strictness: Strictness): boolean {
  const isLikely =
    (holdsSecret(name, value) && !isMistakenForSecret(name, value)) ||
    isLikelySecret(name, value, strictness) ||
    cleanTypedText(value, { refer: () => "", strictness }) !== value;
  return isLikely || (strictness !== "likely" && !isHarmless(name, value, strictness));
}

function isHarmless(name: string, value: string, strictness: Strictness): boolean {
  if (onlyJoinsReferences(value))
    return fallbacksIn(value).every((fallback) => isHarmless(name, fallback, strictness));
  if (SWITCH.test(value) || COMMON_WORD.test(value)) return true;
  if (strictness === "private") return isSetting(name, value) && NUMBER.test(value);
  const isPlain = [NUMBER, SHORT_WORD, FILE_PATH].some((shape) => shape.test(value));
  return isPlain || isSetting(name, value) || isMistakenForSecret(name, value);
}
