import { holdsSecret } from "../references";
import { namesSetting, soundsSecret } from "./names";
import {
  FILE_PATH,
  fallbacksIn,
  isLikelySecret,
  onlyJoinsReferences,
  type Strictness,
  SWITCH,
} from "./shapes";
import { cleanTypedText } from "./text";

/** Words that are settings. Any other could be a password, unless it is shorter than a service would accept. */
const COMMON_WORD =
  /^(?:trace|debug|info|warn|warning|error|fatal|verbose|quiet|silent|development|dev|test|staging|production|prod|local|localhost|auto|default|all|always|never|enabled|disabled|read-?only|stdio|https?|sse|json|text|utf-?8)$/i;

const SHORT_WORD = /^[a-z]{1,5}$/;

const NUMBER = /^-?\d{1,9}(?:\.\d{1,9}){0,3}(?:ms|[smhd]|[kmg]b?)?$/i;

/** What a setting looks like: a few short words, a host, a path, a media type, or an address with no path to guess. */
const SETTING_VALUES = [
  /^\/?\w{1,24}(?:(?:[./:+-]{1,2}|, ?)\w{1,24}){0,12}\/?$/,
  /^[a-z]{2,12}:\/\/[\w.-]{1,200}(?::\d{1,5})?(?:\/(?:api|v\d{1,2}|\d{1,2}|mcp|sse|graphql|token))*\/?$/,
];

/** Whether the value of a variable or a header must not be written. */
export function isPrivateValue(name: string, value: string, strictness: Strictness): boolean {
  const isLikely =
    holdsSecret(name, value) ||
    isLikelySecret(name, value, strictness) ||
    cleanTypedText(value, { refer: () => "", strictness }) !== value;
  return isLikely || (strictness !== "likely" && !isHarmless(name, value, strictness));
}

function isHarmless(name: string, value: string, strictness: Strictness): boolean {
  if (onlyJoinsReferences(value))
    return fallbacksIn(value).every((fallback) => isHarmless(name, fallback, strictness));
  if (SWITCH.test(value) || COMMON_WORD.test(value)) return true;
  const isSetting = namesSetting(name) && !soundsSecret(name);
  if (strictness === "private") return isSetting && NUMBER.test(value);
  return [NUMBER, SHORT_WORD, FILE_PATH, ...(isSetting ? SETTING_VALUES : [])].some((shape) =>
    shape.test(value),
  );
}
