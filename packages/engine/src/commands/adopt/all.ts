import { basename } from "node:path";
import { baseOf, label, unique } from "@palm/core/internal";
import { isOn, type LoadedItem } from "../../inventory/found";
import { takeInventory } from "../../inventory/inventory";
import type { Scope } from "../../scope/scope";
import { openWorkspace } from "../../workspace/workspace";

/** A harness's main files, such as `AGENTS.md`, go by their whole file name, and are adopted only when named. */
export function isHandMade(item: LoadedItem): boolean {
  return !item.owner && baseOf(item.name) !== basename(item.file);
}

/** As `kind:name`. */
export function handMadeIn(scope: Scope, targets?: readonly string[]): { on: string[]; off: string[] } {
  const items = takeInventory(openWorkspace(scope), targets).found.filter(isHandMade);
  const on = unique(items.filter(isOn).map(label));
  return { on, off: unique(items.map(label)).filter((entity) => !on.includes(entity)) };
}
