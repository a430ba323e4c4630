import { own, type Server, variableName } from "@palm/core/internal";
import { type Field, fixedText, inputsOf } from "./fields";
import type { RegistryLaunch } from "./launches";
import { namesPackage, type PackageStart } from "./packages";

/** What is the user's in a server from the registry. */
export interface Given {
  /** By key. An argument that may be repeated has several values. */
  inputs: Map<string, string[]>;
  /** Whole values, each in place of the publisher's or beside them. */
  env: Record<string, string>;
  headers: Record<string, string>;
  url?: string;
  /** Words that the entry does not know, for the runner and for the package. */
  runtime: string[];
  args: string[];
}

type Values = Pick<Server, "args" | "env" | "headers">;

export function nothingGiven(): Given {
  return { inputs: new Map(), env: {}, headers: {}, runtime: [], args: [] };
}

export function fieldsAt({ fields }: RegistryLaunch, place: Field["place"]): Field[] {
  return fields.filter((field) => field.place === place);
}

/** Reads what was typed. An argument is `key=value` for any input, or is written as the server takes it. */
export function givenByFlags(launch: RegistryLaunch, { args, env, headers }: Values): Given {
  const given = nothingGiven();
  const keys = launch.fields.flatMap(inputsOf).map(({ key }) => key);
  const take = (typed: string, value: string): boolean => {
    const key = keys.includes(typed) ? typed : keys.find((one) => variableName(one) === variableName(typed));
    if (key !== undefined) addInput(given, key, value);
    return key !== undefined;
  };
  const words = args.filter((word) => {
    const [, key, value = ""] = /^([\w.-]+)=(.*)$/s.exec(word) ?? [];
    return key === undefined || !take(key, value);
  });
  given.args = takeArguments(given, fieldsAt(launch, "argument"), words);
  for (const [name, value] of Object.entries(env)) {
    const field = fieldsAt(launch, "env").find((one) => one.name === name);
    if (field || (launch.start && !keys.includes(name)) || !take(name, value)) given.env[name] = value;
  }
  for (const [name, value] of Object.entries(headers)) {
    const field = fieldsAt(launch, "header").find((one) => one.name?.toLowerCase() === name.toLowerCase());
    given.headers[field?.name ?? name] = value;
  }
  return given;
}

/** What a server has beyond the launch that it was made from, edits by hand included. Undefined if it is no longer that package. */
export function givenIn(launch: RegistryLaunch, server: Server): Given | undefined {
  const given = nothingGiven();
  for (const [place, key] of [
    ["env", "env"],
    ["header", "headers"],
  ] as const)
    for (const [name, value] of Object.entries(server[key])) {
      const field = fieldsAt(launch, place).find((one) => one.name === name);
      const isWhole = !field || (field.parts.length === 1 && value !== standingText(field));
      if (isWhole || !takeValue(given, field, value)) given[key][name] = value;
    }
  const [address] = fieldsAt(launch, "url");
  if (address && !takeValue(given, address, server.url ?? "")) given.url = server.url;
  if (!launch.start) return server.url === undefined ? undefined : given;
  const sides = splitAtPackage(launch.start, server);
  if (!sides) return undefined;
  given.runtime = takeArguments(given, fieldsAt(launch, "runtime"), sides.before);
  given.args = takeArguments(given, fieldsAt(launch, "argument"), sides.after);
  return given;
}

/** The later one wins. */
export function overlaid(launch: RegistryLaunch, earlier: Given, later: Given): Given {
  const kept = (place: Field["place"], values: Record<string, string>): Record<string, string> => {
    const isRetyped = (name: string): boolean =>
      fieldsAt(launch, place).some(
        (field) => field.name === name && inputsOf(field).some(({ key }) => later.inputs.has(key)),
      );
    return Object.fromEntries(Object.entries(values).filter(([name]) => !isRetyped(name)));
  };
  return {
    ...earlier,
    inputs: new Map([...earlier.inputs, ...later.inputs]),
    env: { ...kept("env", earlier.env), ...later.env },
    headers: { ...kept("header", earlier.headers), ...later.headers },
    args: later.args.length > 0 ? later.args : earlier.args,
  };
}

/** The value of each input of a field, if a text has the field's form. Each ends where the next fixed text starts. */
export function valuesIn({ parts }: Field, text: string): Map<string, string> | undefined {
  const values = new Map<string, string>();
  let rest = text;
  for (const [index, part] of parts.entries()) {
    if (typeof part === "string") {
      if (!rest.startsWith(part)) return undefined;
      rest = rest.slice(part.length);
      continue;
    }
    const next = parts[index + 1];
    if (typeof next === "object") return undefined;
    const isLastText = index === parts.length - 2;
    const end =
      next === undefined ? rest.length : isLastText ? rest.length - next.length : rest.indexOf(next, 1);
    if (end < 0) return undefined;
    values.set(part.key, rest.slice(0, end));
    rest = rest.slice(end);
  }
  return rest === "" ? values : undefined;
}

/** What a field has when the user is asked nothing. That follows the publisher, where an answer stays. */
function standingText({ parts }: Field): string | undefined {
  const texts = parts.map((part) =>
    typeof part === "string" ? part : part.isRequired ? undefined : part.default,
  );
  return texts.includes(undefined) ? undefined : texts.join("");
}

function addInput({ inputs }: Given, key: string, value: string): void {
  inputs.set(key, [...(inputs.get(key) ?? []), value]);
}

function takeValue(given: Given, field: Field, text: string): boolean {
  if (!field.isRepeated && text === standingText(field)) return true;
  const values = valuesIn(field, text);
  for (const [key, value] of values ?? [])
    if (field.isRepeated) addInput(given, key, value);
    else given.inputs.set(key, [value]);
  return values !== undefined;
}

/** Gives back the words that belong to no field. */
function takeArguments(given: Given, fields: readonly Field[], words: readonly string[]): string[] {
  const named = fields.filter(({ name }) => name !== undefined);
  // A fixed value tells its field from another one of the same flag.
  const byFixedFirst = named.toSorted((a, b) => inputsOf(a).length - inputsOf(b).length);
  const taken = new Set<Field>();
  const rest: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const [word = "", next] = [words[index], words[index + 1]];
    const value = next === undefined || named.some(({ name }) => name === next) ? undefined : next;
    const field = byFixedFirst.find(
      (one) =>
        one.name === word &&
        (one.isRepeated || !taken.has(one)) &&
        (one.parts.length === 0 || takeValue(given, one, value ?? "")),
    );
    if (field) taken.add(field);
    else rest.push(word);
    if (field && field.parts.length > 0 && value !== undefined) index++;
  }
  return takePositionals(
    given,
    fields.filter(({ name }) => name === undefined),
    rest,
  );
}

function takePositionals(given: Given, fields: readonly Field[], words: readonly string[]): string[] {
  const rest = [...words];
  for (const text of fields.map(fixedText))
    if (rest.includes(text ?? "\0")) rest.splice(rest.indexOf(text ?? ""), 1);
  const open = fields.filter((field) => inputsOf(field).some(({ key }) => !given.inputs.has(key)));
  const isNeeded = (field: Field): boolean => inputsOf(field).some(({ isRequired }) => isRequired);
  for (const [index, field] of open.entries()) {
    const reserved = open.slice(index + 1).filter(isNeeded).length;
    for (let count = 0; count === 0 || field.isRepeated; count++) {
      const fits = (word: string): boolean =>
        valuesIn(field, word) !== undefined && (typeof field.parts[0] === "string" || !word.startsWith("-"));
      const at = rest.findIndex(fits);
      // A word after a flag that the entry does not know may be that flag's value.
      const isSpare = at === 0 && rest.filter(fits).length > reserved;
      if (at < 0 || !(isSpare || (count === 0 && isNeeded(field)))) break;
      takeValue(given, field, rest.splice(at, 1)[0] ?? "");
    }
  }
  return rest;
}

/** The runner's arguments and the package's own, without those that palm adds. */
function splitAtPackage(
  start: PackageStart,
  server: Server,
): { before: string[]; after: string[] } | undefined {
  const { runner, identifier, words } = start;
  const { command, args, env } = server;
  const exact = args.findIndex((word) => words.includes(word) && word.includes(identifier));
  const isPackage = (word: string, index: number): boolean =>
    namesPackage(word.replace(`${runner.packageOptions[0]}=`, ""), identifier) &&
    !runner.valueOptions.includes(args[index - 1] ?? "");
  const at = exact < 0 ? args.findIndex(isPackage) : exact;
  if (command !== runner.command || at < 0) return undefined;
  const passesVariable = (index: number): boolean =>
    args[index] === "-e" && own(env, args[index + 1] ?? "") !== undefined;
  const before = args
    .slice(0, at)
    .filter(
      (word, index) =>
        ![...runner.lead, ...words].includes(word) && !passesVariable(index) && !passesVariable(index - 1),
    );
  const after = args.slice(at + (args[at]?.startsWith("-") ? 2 : 1));
  const tail = runner.tail.findIndex((word, index) => after[index] !== word);
  return { before, after: after.slice(tail < 0 ? runner.tail.length : tail) };
}
