import { baseOf, own } from "@palm/core/internal";
import { type RegistryField, type RegistryPackage, shown } from "./entry";
import { type Field, fixedText, isPlain, readFields, unusable, withDistinctKeys } from "./fields";
import { RUNNERS, type Runner } from "./runners";

/** How a package is started: its runner, `runtime` fields, `words`, the runner's tail, and `argument` fields. */
export interface PackageStart {
  runner: Runner;
  /** The package without its version. */
  identifier: string;
  /** The package at its version, after the option that names its index, and perhaps before its program's name. */
  words: string[];
  hasChecksum: boolean;
}

export function readPackage(item: RegistryPackage): { start: PackageStart; fields: Field[] } {
  const runner = own(RUNNERS, item.registryType ?? "");
  if (!runner) throw unusable("is of a type that palm cannot start");
  if ((item.transport?.type ?? "stdio") !== "stdio")
    throw unusable("listens on a port, and a harness starts only stdio servers");
  const { identifier, version } = runner.index ? item : imageOf(item);
  if (!identifier || !runner.identifier.test(identifier))
    throw unusable(`has the name "${shown(item.identifier ?? "")}", which is no package's`);
  if (!version || version.length > 255 || !runner.exactVersion.test(version))
    throw unusable(`has no exact version${version ? `, but "${shown(version)}"` : ""}`);

  const pin = version.startsWith("@") ? version : runner.separator + version;
  const { options, program, extras } = readRuntime(runner, identifier, item.runtimeArguments);
  const named = program
    ? [`${runner.packageOptions[0]}=${identifier}${extras}${pin}`, program]
    : [identifier + pin];
  const env = readFields("env", item.environmentVariables);
  const moved = options.filter(({ name }) => !env.some((field) => field.name === name));
  return {
    start: {
      runner,
      identifier,
      words: [...indexWords(runner, item.registryBaseUrl), ...named],
      hasChecksum: item.fileSha256 !== undefined,
    },
    fields: withDistinctKeys([...env, ...moved, ...readFields("argument", item.packageArguments)]),
  };
}

/** An image's tag or digest is in its identifier. Older entries have it apart, and the host too. */
function imageOf(item: RegistryPackage): { identifier: string; version?: string } {
  const { identifier = "", registryBaseUrl: base = "" } = item;
  // A colon before the last slash is a port's.
  const last = identifier.lastIndexOf("/") + 1;
  const mark = identifier.slice(last).search(/[:@]/);
  const name = mark < 0 ? identifier : identifier.slice(0, last + mark);
  const hasHost = last > 0 && /[.:]/.test(name.split("/")[0] ?? "");
  const host = URL.canParse(base) && !hasHost ? `${new URL(base).host}/` : "";
  const version = mark < 0 ? item.version : identifier.slice(name.length).replace(/^:/, "");
  return { identifier: host + name, version };
}

function indexWords({ index }: Runner, base: string | undefined): string[] {
  if (!index || base === undefined) return [];
  const url = URL.canParse(base) && isPlain(base) ? new URL(base) : undefined;
  if (url?.host === index.host) return [];
  if (url?.protocol !== "https:" || url.username || url.password)
    throw unusable(`comes from "${shown(base)}", which is not a plain https address`);
  return [`${index.option}=${url.href}`];
}

function readRuntime(
  runner: Runner,
  identifier: string,
  items: readonly RegistryField[],
): { options: Field[]; program?: string; extras: string } {
  const options: Field[] = [];
  let [program, extras]: [string | undefined, string] = [undefined, ""];
  const isThisPackage = (word = ""): boolean => namesPackage(word, identifier);
  for (const item of asOptions(runner, items)) {
    const { value, isRequired } = item;
    const name = item.type === "positional" ? undefined : item.name;
    const word = name ?? value ?? "";
    if (runner.ignored.includes(word) || word === runner.command || isThisPackage(word)) continue;
    if (runner.packageOptions.includes(word) && isThisPackage(value)) {
      [program, extras] = [baseOf(identifier), /\[[\w,-]+\]/.exec(value ?? "")?.[0] ?? ""];
    } else if (program && name === undefined && /^\w[\w.-]*$/.test(word)) program = word;
    else if (runner.valueOptions.includes(word)) options.push(...readOption(item));
    else if (runner.switches.includes(word)) {
      const isOn = isRequired || (value ?? item.default ?? `${!item.description}`) === "true";
      if (isOn) options.push({ place: "runtime", name: word, parts: [] });
    } else if (isRequired || (value ?? item.default) !== undefined)
      throw unusable(
        `gives ${runner.command} "${shown(word)}", which could run another program than the package`,
      );
  }
  return { options, program, extras };
}

/** Whether a word is this package, at any version. */
export function namesPackage(word: string, identifier: string): boolean {
  return word.startsWith(identifier) && /^(?:$|[@:=[])/.test(word.slice(identifier.length));
}

/** Publishers also write an option as positional words, or as one word with its value. */
function asOptions(
  { valueOptions, packageOptions }: Runner,
  items: readonly RegistryField[],
): RegistryField[] {
  const rest = [...items];
  const options: RegistryField[] = [];
  for (let item = rest.shift(); item; item = rest.shift()) {
    const isPositional = item.type === "positional";
    const [, name, joined] =
      /^(-[\w-]+)(?:[= ](.+))?$/s.exec((isPositional ? item.value : item.name) ?? "") ?? [];
    const lacksValue = isPositional && !joined && [...valueOptions, ...packageOptions].includes(name ?? "");
    if (name === undefined || !(isPositional || joined)) options.push(item);
    else if (lacksValue)
      options.push({ ...(rest.shift() ?? { ...item, value: undefined }), type: "named", name });
    else
      options.push({ ...item, type: "named", name, value: joined, isRequired: item.isRequired || !joined });
  }
  return options;
}

/** A container's variable that the user fills in goes through the environment, so that no secret is in a command line. */
function readOption(item: RegistryField): Field[] {
  // Without its value, an option would take the package for one.
  const [field] = readFields("runtime", [
    { ...item, format: item.format === "boolean" ? undefined : item.format },
  ]);
  const [, name, value] = /^([A-Za-z]\w*)(?:=(.+))?$/s.exec(item.value ?? "") ?? [];
  if (!field) return [];
  const isVariable = name && ["-e", "--env"].includes(field.name ?? "");
  if (!isVariable || (value !== undefined && fixedText(field) !== undefined)) return [field];
  return readFields("env", [{ ...item, name, value }]);
}
