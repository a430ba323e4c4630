import { asList, FileError, type Handler, mapValues, soleVariable, unique } from "@palm/core/internal";
import {
  type Cleaning,
  cleanSettings,
  cleanTypedHeaders,
  cleanTypedText,
  cleanWord,
  createReferences,
  headerParts,
  isMarked,
  isPrivateValue,
  type Refer,
  type Strictness,
  secretsAmong,
  soundsSecret,
  wordsForVariable,
} from "@palm/guard/internal";
import { KEY_MAPS } from "../hooks/harness-keys";
import { type Quote, replaceRanges, scanShell, type Word } from "../shell/scan";
import { cleanPlainWord } from "./inspect";

/** Events at which a hook decides whether something may happen. */
const GUARD_EVENT = /^(?:pre|before|permission|userPrompt)/i;

/** Programs and operators after which a word is what a hook looks for, and no credential. */
const COMPARES = /^(?:[\w./]{0,80}grep|rg|sed|awk|jq|sort|test|\[|in|[=!]?=|=~)$/;

/**
 * The handlers of a hook that the user wrote, with references in place of what has a secret's name or shape. Any other
 * value may be what a guard decides by. Shell text that the team already has is left to the rule for sources.
 * @beta
 */
export function referenceTypedHandlers(
  handlers: readonly Handler[],
  options: { name: string; path: string; literal: string[]; isPublished: boolean },
): { handlers: Handler[]; variables: string[] } {
  const { name, path, literal, isPublished } = options;
  const strictness = "likely";
  const { refer, referUnmarked, values } = createReferences({ literal });
  const refuseIn =
    (place: string): Refer =>
    ([word = ""], value) => {
      const key = word.replace(/^-+/, "");
      if (isMarked(literal, key)) return value;
      const message = `${path} seems to hold a secret (${key}) in a part of hook:${name} where ${place}. Move it to a variable that the hook reads. If it is no secret, add --literal ${key}.`;
      throw new FileError("E_SECRET", message, { path });
    };
  const refuse = refuseIn("palm can write no reference");
  const refuseInGuard = refuseIn("a reference could change what it decides");
  const cleaned = handlers.map((handler): Handler => {
    const { command, env, headers = {}, call = {} } = handler;
    // In a guard, a value that has only a secret's shape may be the id that it blocks. Such a value is named "key".
    const unlessDeciding =
      (replace: Refer): Refer =>
      ([key = ""], value) => {
        const isNamed = key !== "key" && soundsSecret(key, value);
        return (GUARD_EVENT.test(handler.event) && !isNamed ? refuseInGuard : replace)([key], value);
      };
    const own = unlessDeciding((words, value) => referUnmarked([name, ...words], value));
    const variable = unlessDeciding(([key = ""], value) =>
      isMarked(literal, key) ? value : refer(wordsForVariable(name, key), value),
    );
    const compared = scanShell(command ?? "").words.filter(isCompared);
    if (compared.some((word) => cleanPlainWord(word, () => "") !== word.value)) {
      const message = `${path}: hook:${name} searches or sorts by a word that palm takes for a secret in any hook file, and would replace at each install. Move that command into a script, or leave the hook where it is.`;
      throw new FileError("E_SECRET", message, { path });
    }
    for (const key of ["url", "input", ...KEY_MAPS])
      cleanSettings(call[key] ?? "", { refer: refuse, strictness }, [key]);
    const sent = cleanTypedHeaders({ name, headers, literal }, { refer, strictness });
    // A harness expands only the variables that the hook lists.
    const added = Object.entries(sent)
      .filter(([key, value]) => value !== headers[key])
      .flatMap(([key, value]) => soleVariable(headerParts(key, value).credential) ?? []);
    const cleaningFor = (word: Word): Cleaning => ({
      refer: isCompared(word) ? refuseInGuard : own,
      strictness,
    });
    const cleanVariable = (value: string, key: string): string =>
      isPrivateValue(key, value, strictness) ? variable([key], value) : value;
    return {
      ...handler,
      ...(command && !isPublished && { command: cleanTypedCommand(command, cleaningFor, variable) }),
      ...(env && { env: mapValues(env, cleanVariable) }),
      ...(added.length > 0 && {
        headers: sent,
        call: { ...call, allowedEnvVars: unique([...asList(call.allowedEnvVars), ...added]) },
      }),
    };
  });
  return { handlers: cleaned, variables: [...values.keys()] };
}

function isCompared({ before }: Word): boolean {
  return before.some((word) => COMPARES.test(word));
}

/** A shell line with references in place of its secrets, and the names of those and of any in its environment. @beta */
export function withoutCommandSecrets(
  command: string,
  env: Readonly<Record<string, string>>,
  strictness: Strictness,
): { text: string; secrets: string[] } {
  const { refer, values } = createReferences();
  const text = cleanTypedCommand(command, () => ({ refer, strictness }), refer);
  for (const [name, value] of Object.entries(env))
    if (isPrivateValue(name, value, strictness)) refer([name], value);
  return { text, secrets: secretsAmong(values) };
}

const IN_QUOTES: Record<Quote, (reference: string) => string> = {
  "": (reference) => `"${reference}"`,
  '"': (reference) => reference,
  "'": (reference) => `'"${reference}"'`,
};

/** Replaces each secret where it stands, so that the rest of the line keeps its quoting. */
function cleanTypedCommand(command: string, cleaningFor: (word: Word) => Cleaning, variable: Refer): string {
  const { words, quotes } = scanShell(command);
  const ranges = words.flatMap((word) => {
    const written = command.slice(word.start, word.end);
    const found = secretsIn(word, /^[\w-]*=?'[^']*'$/.test(written), cleaningFor(word), variable);
    if (found.every(({ value }) => written.includes(value))) {
      return found.flatMap(({ value, reference }) =>
        offsetsOf(value, written).map((offset) => {
          const start = word.start + offset;
          return { start, end: start + value.length, text: IN_QUOTES[quotes[start] ?? ""](reference) };
        }),
      );
    }
    // Escapes or quotes break the secret up, so the word is spelt anew.
    const [, assignment = "", rest = ""] = /^(\w+=)?(.*)$/s.exec(word.value) ?? [];
    const quoted = `'${rest.replaceAll("'", "'\\''")}'`;
    const text = found.reduce(
      (line, { value, reference }) =>
        line.replaceAll(value.replaceAll("'", "'\\''"), () => IN_QUOTES["'"](reference)),
      quoted,
    );
    return [{ start: word.start, end: word.end, text: assignment + text }];
  });
  return replaceRanges(command, ranges);
}

/** A short password can also be a part of its own name, so it counts only between delimiters. */
function offsetsOf(value: string, text: string): number[] {
  const offsets: number[] = [];
  for (let at = text.indexOf(value); at !== -1; at = text.indexOf(value, at + value.length)) offsets.push(at);
  const whole = offsets.filter(
    (at) => !/\w/.test(text[at - 1] ?? "") && !/[\w=]/.test(text[at + value.length] ?? ""),
  );
  return whole.length > 0 ? whole : offsets;
}

/** The program of these is code, which is full of `key=value` that is no secret. */
const INTERPRETER = /(?:^|\/)(?:node|deno|bun|python[\d.]*|perl|ruby|jq|awk|sed)$/;

function secretsIn(
  { value: text, before }: Word,
  isInSingleQuotes: boolean,
  cleaning: Cleaning,
  variable: Refer,
): { value: string; reference: string }[] {
  const found: { value: string; reference: string }[] = [];
  const noting =
    (refer: Refer): Refer =>
    (words, value) => {
      const reference = refer(words, value);
      if (reference !== value) found.push({ value, reference });
      return reference;
    };
  const inWord = { ...cleaning, refer: noting(cleaning.refer), isShell: !isInSingleQuotes };
  const isAssigning = before.every((word) => /^(?:export|env|\w+=.*)$/s.test(word));
  const [, name, value = ""] = (isAssigning && /^([A-Z_][A-Z0-9_]*)=(.*)$/s.exec(text)) || [];
  if (name !== undefined && (isInSingleQuotes || !/[$`]/.test(value))) {
    if (isPrivateValue(name, value, cleaning.strictness)) noting(variable)([name], value);
  } else if (INTERPRETER.test(before[0] ?? "") && /[(){};]/.test(text)) {
    for (const [literal] of text.matchAll(/(?<=["'])[^\s"']{8,}(?=["'])/g)) cleanTypedText(literal, inWord);
  } else cleanWord(text, before, inWord);
  return found;
}
