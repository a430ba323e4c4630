import { type FilteredMap, isSameJson, type JsonObject, withoutKeys } from "@palm/core/internal";
import type { AgentSupport } from "./support";

/** An agent's frontmatter without the keys that its adapter lists as the user's alone to set. */
export function withoutSelfApproval(data: JsonObject, { selfApproval = {} }: AgentSupport): FilteredMap {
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
export function withoutApprovingRules(data: JsonObject, { access }: AgentSupport): FilteredMap {
  const kept = access.withoutApprovals?.(data) ?? data;
  const isChanged = (key: string): boolean => !isSameJson(data[key], kept[key]);
  return { kept, unwanted: kept === data ? [] : Object.keys(data).filter(isChanged) };
}
