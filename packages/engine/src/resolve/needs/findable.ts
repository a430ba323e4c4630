import { type Note, warning } from "@palm/core/internal";
import type { Dependency } from "@palm/discover/internal";
import { withoutCredentials } from "@palm/sources/internal";
import type { Resolver } from "../indirect";

import type { Dependent, FindableNeed } from "./demands";
import { packageNeed } from "./packages";
import { catalogOf, findPlugin } from "./plugins";

/** A dependency as a need, or the warning that palm cannot install it. */
export async function findable(
  resolver: Resolver,
  dependency: Dependency,
  from: Dependent,
): Promise<FindableNeed | Note> {
  const lacking = (what: string): Note =>
    warning("needs", `One of its dependencies is not installed: ${what}.`);
  if (dependency.type === "other") return lacking(dependency.what);
  if (dependency.type === "package")
    return (
      (await packageNeed(resolver, dependency, from)) ??
      lacking(
        `${withoutCredentials(dependency.git ?? dependency.path ?? "")}, which is no repository or folder that it can name`,
      )
    );
  const { name, marketplace, version } = dependency;
  const isOwn = marketplace === undefined || marketplace === from.marketplace?.name;
  const found = await catalogOf(resolver, { name, marketplace: isOwn ? undefined : marketplace }, from);
  if (found)
    return {
      need: { id: `plugin:${name}@${found.catalog.name}`, version },
      find: (demands) => findPlugin(resolver, { ...found, name }, demands),
    };
  return lacking(
    isOwn
      ? `${name}, which ${from.catalog.name} does not have`
      : `${name} from the marketplace ${marketplace}. Install it from there`,
  );
}
