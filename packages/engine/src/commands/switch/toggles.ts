import { isObject, omit } from "@palm/core/internal";
import { identityOf, type Toggle } from "@palm/merge";
import type { Flag } from "@palm/targets";
import type { ConfigEntry } from "../../inventory/found";

export function taking({ container, entry }: ConfigEntry): Extract<Toggle, { op: "take" }> {
  // Two hooks with one command are one to `install`, but here they may have different names.
  const exact = { ...container, identity: undefined };
  return {
    op: "take",
    container: exact,
    id: identityOf({ container: exact, key: entry.id, value: entry.value }),
  };
}

export function setting(
  { container, entry: { id, value } }: ConfigEntry,
  { key }: Flag,
  to: boolean,
): Toggle {
  return {
    op: "set",
    container,
    id: identityOf({ container, key: id, value: isObject(value) ? omit(value, [key]) : value }),
    key,
    value: to,
  };
}
