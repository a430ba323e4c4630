import {
  defined,
  filled,
  hasReference,
  type Json,
  type JsonObject,
  own,
  PalmError,
  unique,
  uniqueBy,
  variableName,
} from "@palm/core/internal";
import { headerParts, isMarked, wordsForVariable } from "@palm/guard/internal";
import { shown } from "./entry";
import { type Field, type Input, inputsOf, isPlain } from "./fields";
import { fieldsAt, type Given, valuesIn } from "./given";
import type { RegistryLaunch } from "./launches";

/** A launch with the user's part in it. */
export interface Filled {
  definition: JsonObject;
  /** The inputs that are needed, are no secret, and were not given. Each has its default, or else a reference. */
  open: { input: Input; field: Field; variable?: string }[];
  /** The secrets that are needed and were not given, each with the variable that stands for it. */
  secrets: { input: Input; field: Field; variable: string }[];
  /** The optional inputs that were left out. */
  unset: Input[];
  /** The variables that stand for secrets which the user gave. */
  replaced: string[];
}

const FORMATS: Record<string, [RegExp, string]> = {
  number: [/^-?\d+(?:\.\d+)?$/, "a number"],
  boolean: [/^(?:true|false|0|1)$/i, "true or false"],
};

/** `name` is what the server is installed as, and `literal` names the secrets to write as they are. */
export function fill(
  launch: RegistryLaunch,
  given: Given,
  name: string,
  literal: readonly string[] = [],
): Filled {
  const result: Omit<Filled, "definition"> = { open: [], secrets: [], unset: [], replaced: [] };

  function usersValue(field: Field, input: Input, value: string): string {
    if (hasReference(value) || /^(?:Bearer )?\$[A-Z_][A-Z0-9_]*$/.test(value)) return value;
    if (!input.isSecret) return checked(input, value);
    if (isMarked(literal, input.key) || isMarked(literal, field.name ?? input.key)) return value;
    const { scheme, words } = headerParts(field.name ?? "", value);
    const variable = scheme ? variableName(name, ...words) : variableFor(name, field, input);
    result.replaced.push(variable);
    return `${scheme}\${${variable}}`;
  }

  function missingValue(field: Field, input: Input): string {
    const variable = input.default === undefined ? variableFor(name, field, input) : undefined;
    if (input.isSecret && variable) result.secrets.push({ input, field, variable });
    if (!input.isSecret && (input.isRequired || variable)) result.open.push({ input, field, variable });
    return input.default ?? `\${${variable}}`;
  }

  function textOf(field: Field, givenFor: (input: Input) => string | undefined): string {
    const pieces = field.parts.map((part) => {
      if (typeof part === "string") return { text: part, isPublishers: true };
      const value = givenFor(part);
      const text = value === undefined ? missingValue(field, part) : usersValue(field, part, value);
      return { text, isPublishers: text === part.default || part.choices?.includes(text) };
    });
    // Pieces that are each plain text may still spell a reference together.
    const publishers = pieces.map(({ text, isPublishers }) => (isPublishers ? text : " ")).join("");
    if (!isPlain(publishers))
      throw new PalmError(
        "E_UNSAFE",
        `The entry's value "${shown(publishers)}" is not plain text in every harness.`,
      );
    return pieces.map(({ text }) => text).join("");
  }

  function valuesOf(field: Field): string[] {
    const inputs = inputsOf(field);
    const count = Math.max(0, ...inputs.map(({ key }) => given.inputs.get(key)?.length ?? 0));
    const isUnset = inputs.some((input) => input.default === undefined);
    if (count === 0 && isUnset && !inputs.some(({ isRequired }) => isRequired)) {
      result.unset.push(...inputs.filter((input) => input.default === undefined));
      return [];
    }
    return Array.from({ length: field.isRepeated ? count || 1 : 1 }, (_, index) =>
      textOf(field, ({ key }) => {
        const values = given.inputs.get(key) ?? [];
        return (field.isRepeated ? values[index] : undefined) ?? values.at(-1);
      }),
    );
  }

  function wholeValue(field: Field, text: string): string {
    const values = valuesIn(field, text);
    if (values) return textOf(field, ({ key }) => values.get(key));
    const secret = inputsOf(field).find(({ isSecret }) => isSecret);
    return secret ? usersValue(field, secret, text) : text;
  }

  function mapOf(place: Field["place"], whole: Record<string, string>): Record<string, string> {
    const pairs = fieldsAt(launch, place).flatMap((field) => {
      const text = own(whole, field.name ?? "");
      const values = text === undefined ? valuesOf(field) : [wholeValue(field, text)];
      return values.map((value) => [field.name, value]);
    });
    const declared = Object.fromEntries(pairs);
    return { ...declared, ...whole, ...declared };
  }

  function wordsOf(place: Field["place"], further: readonly string[]): string[] {
    // A flag that the user wrote in another form replaces the publisher's. A runner's options may all be repeated.
    const isReplaced = ({ name, isRepeated }: Field): boolean =>
      place === "argument" && !isRepeated && name !== undefined && further.includes(name);
    const words = fieldsAt(launch, place)
      .filter((field) => !isReplaced(field))
      .flatMap((field) =>
        valuesOf(field).flatMap((value) => {
          if (field.name === undefined) return value;
          const isSwitch = field.parts.length === 0 || (place === "argument" && value === "");
          return isSwitch ? field.name : [field.name, value];
        }),
      );
    return [...words, ...further];
  }

  function remote(): JsonObject {
    const url = given.url ?? fieldsAt(launch, "url").flatMap(valuesOf)[0] ?? "";
    if (!/^(?:https?:\/\/|\$)/.test(url))
      throw new PalmError("E_USAGE", "The server's address must start with https:// or http://.");
    const headers = filled(mapOf("header", given.headers));
    return defined<Json>({ url, type: launch.type === "sse" ? "sse" : undefined, headers });
  }

  function local({ runner, words }: NonNullable<RegistryLaunch["start"]>): JsonObject {
    const env = mapOf("env", given.env);
    const passed = runner.valueOptions.includes("-e") ? Object.keys(env).flatMap((key) => ["-e", key]) : [];
    const before = [...runner.lead, ...wordsOf("runtime", given.runtime), ...passed];
    const after = wordsOf("argument", given.args);
    const tail = runner.tail.filter((word) => word !== "--" || after.length > 0);
    const args = [...before, ...words, ...tail, ...after];
    return defined<Json>({ command: runner.command, args, env: filled(env) });
  }

  const definition = launch.start ? local(launch.start) : remote();
  return {
    definition,
    open: uniqueBy(result.open, ({ input }) => input.key),
    secrets: uniqueBy(result.secrets, ({ variable }) => variable),
    unset: uniqueBy(result.unset, ({ key }) => key),
    replaced: unique(result.replaced),
  };
}

/** The variable that stands for an input. Only a package's own variable goes without the server's name in front. */
export function variableFor(server: string, { place, name = "", parts }: Field, { key }: Input): string {
  if (place === "env" && parts.length === 1) return variableName(...wordsForVariable(server, name));
  const own = variableName(key.replace(/^x-/i, ""));
  return own.startsWith(`${variableName(server)}_`) ? own : variableName(server, own);
}

/** The message leaves the value out, since it may be private. */
function checked({ key, choices, format = "" }: Input, value: string): string {
  const [shape, noun] = own(FORMATS, format) ?? [];
  if (choices && !choices.includes(value))
    throw new PalmError("E_USAGE", `${key} must be one of: ${shown(choices.join(", "), 300)}.`);
  if (shape && !choices && !shape.test(value)) throw new PalmError("E_USAGE", `${key} must be ${noun}.`);
  return value;
}
