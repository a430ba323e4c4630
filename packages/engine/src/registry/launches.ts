import { attempt, own, PalmError } from "@palm/core/internal";
import { type RegistryEntry, type RegistryRemote, shown } from "./entry";
import { type Field, readFields, unusable, withDistinctKeys } from "./fields";
import { spellRelease } from "./name";
import { type PackageStart, readPackage } from "./packages";

/** One way to have a server: a package to start, or an address. */
export interface RegistryLaunch {
  /** The type of package, or `http` or `sse`. */
  type: string;
  start?: PackageStart;
  fields: Field[];
}

const TRANSPORTS: Record<string, string> = { "streamable-http": "http", sse: "sse" };

/**
 * The ways that palm can use, best first: the packages in their publisher's order, since only those stay at a version,
 * then the addresses. `type` keeps one type of package or one transport. Throws with the reasons where none is left.
 */
export function launchesOf(entry: RegistryEntry, type?: string): [RegistryLaunch, ...RegistryLaunch[]] {
  const packages = entry.packages.map((item) => {
    const own = shown(item.registryType ?? "unnamed", 20);
    return { types: [own, "stdio"], noun: "package", read: () => readPackage(item) };
  });
  const remotes = entry.remotes
    .toSorted((a, b) => Number(a.type === "sse") - Number(b.type === "sse"))
    .map((item) => {
      const transport = own(TRANSPORTS, item.type ?? "") ?? shown(item.type ?? "unnamed", 20);
      return { types: [transport, "remote"], noun: "address", read: () => readRemote(item) };
    });
  const all = [...packages, ...remotes];
  const tried = all
    .filter(({ types }) => type === undefined || types.includes(type))
    .map(({ types: [own = ""], noun, read }): RegistryLaunch | string => {
      const result = attempt(read);
      return result instanceof PalmError ? `Its ${own} ${noun} ${result.message}.` : { ...result, type: own };
    });
  const [first, ...others] = tried.filter((one) => typeof one !== "string");
  if (first) return [first, ...others];
  const offered = [...new Set(all.map(({ types }) => types[0]))].slice(0, 8).join(", ");
  const none = offered ? `It has no ${type} form, only ${offered}.` : "It names no package and no address.";
  const reasons = tried.length > 0 ? [...new Set(tried)].slice(0, 8) : [none];
  throw new PalmError("E_NOT_FOUND", [`palm cannot start ${spellRelease(entry)}.`, ...reasons].join("\n"));
}

function readRemote({ type = "", url = "", headers, variables }: RegistryRemote): { fields: Field[] } {
  if (!own(TRANSPORTS, type)) throw unusable("is of a type that palm does not know");
  // A login before the host would make the address read as another's.
  if (!/^(?:https?:\/\/[^\s/@\\]+|\{[\w.-]+\})(?:\/[^\s\\]*)?$/.test(url))
    throw unusable(`"${shown(url)}" is not a plain web address`);
  const none = {
    type: undefined,
    name: undefined,
    valueHint: undefined,
    format: undefined,
    default: undefined,
  };
  const address = { ...none, description: undefined, choices: [], value: url, variables, isRequired: true };
  return { fields: withDistinctKeys([...readFields("url", [address]), ...readFields("header", headers)]) };
}
