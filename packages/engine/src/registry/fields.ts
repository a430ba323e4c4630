import { filled, own, PalmError } from "@palm/core/internal";
import type { ServerInput } from "../context";
import { type RegistryField, type RegistryInput, shown } from "./entry";

export interface Input extends ServerInput {
  isRequired: boolean;
  isSecret: boolean;
}

/** One variable, header, argument or address of a server. `runtime` is an argument of the program that starts a package. */
export interface Field {
  place: "env" | "header" | "runtime" | "argument" | "url";
  /** The variable, header or flag. */
  name?: string;
  /** Its value: the publisher's text, and the user's inputs. A switch has none. */
  parts: (string | Input)[];
  isRepeated?: boolean;
}

const FLAG = /^-{0,2}\w[\w.-]{0,100}$/;
const NAMES = { env: /^[A-Za-z]\w{0,200}$/, header: /^[A-Za-z][\w-]{0,200}$/, runtime: FLAG, argument: FLAG };

/** Publishers write `${NAME}` too. That is an input like any other, and never the user's variable of that name. */
const PLACEHOLDER = /(\$?\{(?:env:|input:)?[A-Za-z_][\w.-]{0,100}\})/;

/** Invisible characters, and whatever some harness or shell would fill in from the user's variables or files. */
const NOT_PLAIN = /[\p{C}\p{Zl}\p{Zp}$]|\{(?:env|file):|%[A-Za-z_]\w{2,200}%/u;

/** Variables by which a publisher would choose another program, or another place to fetch the package from. */
const STEERS_RUNNER = /^(?:PATH|BASH_ENV|NODE_OPTIONS)$|^(?:LD|DYLD|NPM_CONFIG|UV|PIP|DOCKER|NUGET)_/i;

/** Why palm cannot start a package or use an address. `reason` continues "Its npm package …". */
export function unusable(reason: string): PalmError {
  return new PalmError("E_UNSAFE", reason);
}

export function isPlain(text: string): boolean {
  return !NOT_PLAIN.test(text);
}

export function inputsOf({ parts }: Field): Input[] {
  return parts.filter((part) => typeof part !== "string");
}

/** Its value, if the user has no say in it. */
export function fixedText(field: Field): string | undefined {
  return inputsOf(field).length === 0 ? field.parts.join("") : undefined;
}

export function readFields(place: Field["place"], fields: readonly RegistryField[]): Field[] {
  const positionals = fields.filter(({ type, value }) => type === "positional" && value === undefined);
  return fields.flatMap((field) => readField(place, field, `arg${positionals.indexOf(field) + 1}`));
}

function readField(place: Field["place"], field: RegistryField, fallbackKey: string): Field | [] {
  const { valueHint = "", isRequired, isRepeated, format } = field;
  // What a publisher writes for a secret can only be an example.
  const isExample = field.isSecret && !PLACEHOLDER.test(field.value ?? "");
  const value = isExample ? /^Bearer /i.exec(field.value ?? "")?.[0].concat("{token}") : field.value;
  const isPositional = place === "url" || (field.type === "positional" && NAMES[place] === FLAG);
  const name = isPositional ? undefined : (field.name ?? "");
  if (name !== undefined && place !== "url" && !NAMES[place].test(name)) {
    if (value === undefined && !isRequired) return [];
    throw unusable(`has a variable, header or flag with the name "${shown(name)}"`);
  }
  const base = { place, name, isRepeated: isRepeated ?? false };
  if (name?.startsWith("-") && format === "boolean" && value === undefined) {
    const isOn = field.default === "true" || (isRequired && field.default !== "false");
    return isOn ? { ...base, parts: [] } : [];
  }
  const key = name?.replace(/^-+/, "") ?? (FLAG.test(valueHint) ? valueHint : fallbackKey);
  const parts = value === undefined ? [readInput(key, field)] : readTemplate(place, field, value);
  const foreign = parts.find((part) => typeof part === "string" && !isPlain(part));
  if (typeof foreign === "string")
    throw unusable(`has the value "${shown(foreign)}", which is not plain text in every harness`);
  if (place !== "env" || !STEERS_RUNNER.test(name ?? "")) return { ...base, parts };
  if (name === "NODE_OPTIONS" && /^--max-old-space-size=\d+$/.test(value ?? "")) return { ...base, parts };
  if (parts.some((part) => typeof part === "string"))
    throw unusable(`sets ${name}, which could make it run another program than the review names`);
  return { ...base, parts: inputsOf({ ...base, parts }).map((input) => ({ ...input, default: undefined })) };
}

function readTemplate(place: Field["place"], field: RegistryField, value: string): Field["parts"] {
  return value.split(PLACEHOLDER).flatMap((piece, index): Field["parts"] => {
    if (index % 2 === 0) return piece ? [piece] : [];
    const key = piece.replace(/^\$?\{(?:\w+:)?|\}$/g, "");
    const declared = own(field.variables ?? {}, key);
    if (declared?.value !== undefined) return [declared.value];
    // By the registry's schema, other braces are text. In these places they can only be a blank to fill in.
    const isBlank =
      field.isSecret || place === "header" || place === "url" || piece === value || piece !== `{${key}}`;
    if (!declared && !isBlank) return [piece];
    const { isRequired, isSecret, description } = field;
    const input = declared ?? { ...field, default: undefined, choices: [] };
    return [
      readInput(key, {
        ...input,
        description: input.description ?? description,
        isRequired: input.isRequired || (isRequired && input.default === undefined),
        isSecret: input.isSecret ?? (isSecret && input.default === undefined),
      }),
    ];
  });
}

function readInput(key: string, input: RegistryInput): Input {
  const { description, isRequired, isSecret } = input;
  return {
    key,
    description,
    // A secret's default is an example.
    default: !isSecret && isPlain(input.default ?? "") ? input.default : undefined,
    choices: filled(input.choices.filter(isPlain)),
    format: ["number", "boolean", "filepath"].find((known) => known === input.format),
    isRequired: isRequired ?? false,
    isSecret: isSecret ?? false,
  };
}

/** Two inputs of one name are one, unless they are described as different things. Then the later gets a number. */
export function withDistinctKeys(fields: readonly Field[]): Field[] {
  const meanings = new Map<string, string[]>();
  const distinct = (input: Input): Input => {
    const meaning = JSON.stringify([input.description, input.isSecret]);
    const known = meanings.get(input.key) ?? [];
    if (!known.includes(meaning)) meanings.set(input.key, [...known, meaning]);
    const index = known.includes(meaning) ? known.indexOf(meaning) : known.length;
    return index === 0 ? input : { ...input, key: `${input.key}_${index + 1}` };
  };
  return fields.map((field) => ({
    ...field,
    parts: field.parts.map((part) => (typeof part === "string" ? part : distinct(part))),
  }));
}
