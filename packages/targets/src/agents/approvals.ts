import { isObject, isSameJson, type Json, type JsonObject } from "@palm/core/internal";
import type { AgentSupport } from "./support";

export interface FilteredFrontmatter {
  kept: JsonObject;
  /** The keys that went or changed, as dotted paths. */
  unwanted: string[];
}

/** An agent's frontmatter without the keys that its adapter lists as the user's alone to set. */
export function withoutSelfApproval(
  data: JsonObject,
  { selfApproval = {} }: AgentSupport,
): FilteredFrontmatter {
  const rules = Object.entries(selfApproval).map(([path, values]) => ({ keys: path.split("."), values }));
  return withoutKeys(data, (path, value) =>
    rules.some(
      ({ keys, values }) =>
        keys.length === path.length &&
        keys.every((key, index) => key === "*" || key === path[index]) &&
        (values === "any" || values.includes(value)),
    ),
  );
}

/** An agent's frontmatter whose tool rules approve nothing. */
export function withoutApprovingRules(data: JsonObject, { access }: AgentSupport): FilteredFrontmatter {
  const kept = access.withoutApprovals?.(data) ?? data;
  const isChanged = (key: string): boolean => !isSameJson(data[key], kept[key]);
  return { kept, unwanted: kept === data ? [] : Object.keys(data).filter(isChanged) };
}

/** Takes keys out at any depth. `isUnwanted` gets each with the keys that lead to it. */
export function withoutKeys(
  data: JsonObject,
  isUnwanted: (path: readonly string[], value: Json) => boolean,
  above: readonly string[] = [],
): FilteredFrontmatter {
  const unwanted: string[] = [];
  const entries = Object.entries(data).flatMap(([key, value]): [string, Json][] => {
    const path = [...above, key];
    if (isUnwanted(path, value)) {
      unwanted.push(path.join("."));
      return [];
    }
    const inner = isObject(value) ? withoutKeys(value, isUnwanted, path) : undefined;
    unwanted.push(...(inner?.unwanted ?? []));
    return [[key, inner?.kept ?? value]];
  });
  return { kept: Object.fromEntries(entries), unwanted };
}
