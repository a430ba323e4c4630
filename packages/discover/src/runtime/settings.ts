import {
  asFlag,
  asObject,
  asText,
  type Hook,
  isObject,
  type Json,
  mapValues,
  own,
  partsOf,
  type Server,
  shellWord,
  textOf,
  variableName,
} from "@palm/core/internal";
import { findSecrets } from "@palm/guard/internal";
import { mapHandlers, replaceRanges, scanShell, withoutInlineShell } from "@palm/targets";
import type { Offer } from "../offer";

/** One key of a plugin's `userConfig`. */
export interface Setting {
  key: string;
  /** What to tell someone who is asked for it. */
  description?: string;
  isRequired: boolean;
  isSensitive: boolean;
  /** From `palm.yaml`, or else its default. */
  value?: string;
}

/** The `settings` of a plugin's entry in `palm.yaml`. */
export type GivenSettings = Readonly<Record<string, string | string[]>>;

/** A plugin's settings, with the values that `palm.yaml` gives. */
export function settingsOf(plugin: Offer | undefined, given: GivenSettings = {}): Setting[] {
  const declared = (plugin?.manifests ?? []).map(({ data }) => data.userConfig).find(isObject) ?? {};
  return Object.entries(declared).map(([key, fields]) => {
    const { type, title, description, required, sensitive, default: fallback } = asObject(fields);
    const written = own(given, key) ?? fallback;
    const value = type === "boolean" && written !== undefined ? String(asFlag(written)) : asValue(written);
    return {
      key,
      description: asText(description) ?? asText(title),
      isRequired: asFlag(required),
      isSensitive: asFlag(sensitive) || findSecrets(value ?? "").length > 0,
      value,
    };
  });
}

/** The settings that the user must still give in `palm.yaml`. A secret comes from the environment instead. */
export function unsetSettings(plugin: Offer, given?: GivenSettings): Setting[] {
  return settingsOf(plugin, given).filter(
    ({ isRequired, isSensitive, value }) => isRequired && !isSensitive && value === undefined,
  );
}

/** Claude Code joins a list with commas. */
function asValue(value: Json | undefined): string | undefined {
  return value === undefined || value === null || isObject(value) ? undefined : [value].flat().join(",");
}

/** Whether a value is one variable and no more. A default in it would be the secret itself. */
export function isReference(value: string | undefined): boolean {
  return /^\$\{\w+\}$/.test(value ?? "");
}

/** As a config value. What is sensitive, or required and not given, comes from the user's environment. */
function referenceOrValue({ key, value, isRequired, isSensitive }: Setting): string {
  if (value !== undefined && (!isSensitive || isReference(value))) return value;
  if (!isSensitive && !isRequired) return "";
  return `\${${variableName(key)}${isRequired && value === undefined ? "" : ":-"}}`;
}

const MENTION = /\$\{user_config\.([\w.-]{1,200})\}/g;

const optionVariable = (key: string): string =>
  `CLAUDE_PLUGIN_OPTION_${key.replace(/\W/g, "_").toUpperCase()}`;

/** A hook gets each setting as a variable, so no value is ever part of a shell line. */
export function hookWithSettings(hook: Hook, settings: readonly Setting[]): Hook {
  if (settings.length === 0) return hook;
  const set = settings.filter((setting) => referenceOrValue(setting) !== "");
  const env = Object.fromEntries(
    set.map((setting) => [optionVariable(setting.key), referenceOrValue(setting)]),
  );
  return mapHandlers(hook, (handler) => {
    const { command } = handler;
    if (command === undefined) return handler;
    const line = inShell(command, (key) => `"\${${optionVariable(key)}}"`);
    return { ...handler, command: line, ...(set.length > 0 && { env: { ...env, ...handler.env } }) };
  });
}

/** Puts a whole shell word in place of each mention, whatever quotes it stood in. */
function inShell(line: string, wordFor: (key: string) => string | undefined): string {
  const { quotes } = scanShell(line);
  const ranges = [...line.matchAll(MENTION)].flatMap(({ 0: mention, 1: key = "", index: start }) => {
    const [word, quote = ""] = [wordFor(key), quotes[start]];
    return word === undefined ? [] : { start, end: start + mention.length, text: quote + word + quote };
  });
  return replaceRanges(line, ranges);
}

/** The reader has made each mention in `definition`, the server's file, a variable of the key's name. */
export function serverWithSettings(server: Server, settings: readonly Setting[], definition: string): Server {
  const mentioned = new Set([...definition.matchAll(MENTION)].map(([, key]) => key));
  const byVariable = new Map(
    settings.filter(({ key }) => mentioned.has(key)).map((one) => [variableName(one.key), one]),
  );
  const fill = (value: string): string =>
    partsOf(value)
      .map((part) => {
        const setting = part.type === "variable" ? byVariable.get(part.name) : undefined;
        return setting ? referenceOrValue(setting) : textOf(part);
      })
      .join("");
  const { command, args, cwd, env, url, headers } = server;
  return {
    ...server,
    command: command && fill(command),
    args: args.map(fill),
    cwd: cwd && fill(cwd),
    env: mapValues(env, fill),
    url: url && fill(url),
    headers: mapValues(headers, fill),
  };
}

const INLINE_COMMAND = /((?<=!`)[^`]+(?=`)|(?<=```!)[^`]+(?=```))/;

/** A skill's or agent's prompt. A value stays text: it starts no command, and is one word in a command. */
export function promptWithSettings(prompt: string, settings: readonly Setting[]): string {
  if (!prompt.includes("${user_config.")) return prompt;
  const settingOf = (key: string): Setting | undefined => settings.find((one) => one.key === key);
  const variableOf = ({ key, value }: Setting): string =>
    isReference(value) ? String(value).slice(2, -1) : variableName(key);
  const asWord = (key: string): string | undefined => {
    const setting = settingOf(key);
    if (setting?.isSensitive) return `"$${variableOf(setting)}"`;
    return setting?.value === undefined ? undefined : shellWord(setting.value.replaceAll("`", "'"));
  };
  const asProse = (text: string): string =>
    text.replace(MENTION, (mention, key: string, at: number) => {
      const setting = settingOf(key);
      if (setting?.isSensitive) return `[the secret in the variable ${variableOf(setting)}]`;
      const value = withoutInlineShell(setting?.value ?? mention);
      // A value must not complete a `!` and a backtick with the text around it either.
      const [before, after] = [text.slice(0, at), text.slice(at + mention.length)];
      const lead = before.endsWith("!") && (value + after).startsWith("`") ? " " : "";
      return lead + value + (value.endsWith("!") && /^[`$]/.test(after) ? " " : "");
    });
  return prompt
    .split(INLINE_COMMAND)
    .map((piece, index) => (index % 2 === 1 ? inShell(piece, asWord) : asProse(piece)))
    .join("");
}
