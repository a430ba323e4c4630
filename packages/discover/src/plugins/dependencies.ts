import { asList, asObject, asText, filled, isObject, type Json, uniqueBy } from "@palm/core/internal";
import type { Offer } from "../offer";

/** What a plugin's manifests say that it needs. */
export type Dependency =
  /** A plugin of a marketplace, which is its own unless named. */
  | { type: "plugin"; name: string; marketplace?: string; version?: string }
  /** An APM package. Without `git` it lies at `path`, from the plugin or with `isFromTop` from its repository. */
  | { type: "package"; git?: string; path?: string; isFromTop?: boolean; ref?: string; skills?: string[] }
  /** What palm cannot install, in words. */
  | { type: "other"; what: string };

export function dependenciesOf({ manifests = [] }: Pick<Offer, "manifests">): Dependency[] {
  const all = manifests.flatMap(({ path, data: { dependencies } }): Dependency[] => {
    if (Array.isArray(dependencies)) return dependencies.map(pluginIn);
    // People also write one name by itself, and npm's map of names to ranges.
    if (!/apm\.ya?ml$/.test(path))
      return isObject(dependencies)
        ? Object.entries(dependencies).map(([name, version]) =>
            typeof version === "string"
              ? pluginIn({ name, version })
              : { type: "other", what: `dependencies.${name} in ${path}` },
          )
        : asList(dependencies).map(pluginIn);
    const { apm, ...others } = asObject(dependencies);
    const rest = Object.keys(others).filter((key) => [others[key] ?? []].flat().length > 0);
    return [
      ...[apm ?? []].flat().map(packageIn),
      ...rest.map((key) => ({ type: "other", what: `dependencies.${key} in ${path}` }) as const),
    ];
  });
  return uniqueBy(all, (one) => JSON.stringify(one));
}

function pluginIn(item: Json): Dependency {
  const [name, marketplace] = isObject(item)
    ? [asText(item.name), asText(item.marketplace)]
    : (asText(item)?.split("@") ?? []);
  return name
    ? { type: "plugin", name, marketplace, version: asText(asObject(item).version) }
    : { type: "other", what: "one without a name" };
}

function packageIn(item: Json): Dependency {
  if (!isObject(item)) return { type: "package", git: asText(item) };
  if (item.marketplace !== undefined) return pluginIn(item);
  const [git, path, ref] = [item.git, item.path, item.ref].map(asText);
  if (git === undefined && path === undefined)
    return { type: "other", what: `${asText(item.id) ?? "one"} from a registry` };
  const skills = asList(item.skills).includes("*") ? undefined : filled(asList(item.skills));
  return git === "parent"
    ? { type: "package", path, isFromTop: true, skills }
    : { type: "package", git, path, ref, skills };
}
