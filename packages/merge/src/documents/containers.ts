import { type Container, type Fragment, isObject, type Json, lineAt, PalmError } from "@palm/core/internal";
import type { KeyPath } from "./types";
import { valueAt } from "./values";
/** An entry of a container, with the keys that lead to it. */
export interface HeldEntry extends Pick<Fragment, "container" | "key" | "value"> {
  path: KeyPath;
}

/** An entry's key in a map, or the name that its container says it has. */
export function nameOfEntry({ container, key, value }: Omit<HeldEntry, "path">): string | undefined {
  if (container.holds === "blocks" || container.holds === "keys") return key ?? "";
  const member = container.holds === "groups" ? membersOf(value, container)[0] : value;
  const name = container.nameAt && valueAt(member, container.nameAt);
  return typeof name === "string" && name !== "" ? name : undefined;
}

/** What a container holds, whoever wrote it. A handler comes as a group of one. */
export function entriesAt(
  root: Json | undefined,
  container: Container,
  { file, text }: { file: string; text: string },
): HeldEntry[] {
  const { at, holds } = container;
  const held = valueAt(root, at);
  if (held === undefined || held === null) return [];
  if (holds === "keys" && isObject(held)) {
    return Object.entries(held).map(([key, value]) => ({ container, key, value, path: [...at, key] }));
  }
  if (holds === "keys" || !Array.isArray(held)) {
    const place = at.length > 0 ? `"${at.join(".")}"` : "the top level";
    const wanted = holds === "keys" ? "a map" : "a list";
    throw new PalmError("E_PARSE", `${file}:${lineOfKey(text, at)}: ${place} must be ${wanted}.`);
  }
  if (holds === "items") return held.map((value, index) => ({ container, value, path: [...at, index] }));
  const members = membersKey(container);
  return held.flatMap((group, index) =>
    membersOf(group, container).map((handler, position) => {
      const matcher = meaningOf("matcher", valueAt(group, ["matcher"]));
      const value = { ...(matcher !== undefined && { matcher }), [members]: [handler] };
      return { container, value, path: [...at, index, members, position] };
    }),
  );
}

/** Where the last of some nested keys first stands after the ones before it. */
function lineOfKey(text: string, keys: readonly string[]): number {
  const find = (from: number, key: string): number =>
    [`"${key}"`, key].map((word) => text.indexOf(word, from)).find((at) => at !== -1) ?? from;
  return lineAt(text, keys.reduce(find, 0));
}

export function membersKey({ members = "hooks" }: Container): string {
  return members;
}

export function membersOf(group: Json, container: Container): Json[] {
  const members = valueAt(group, [membersKey(container)]);
  return Array.isArray(members) ? members : [];
}

/** There are three ways to write "every tool". */
export function meaningOf(name: string, value: Json | undefined): Json | undefined {
  return name === "matcher" && (value === "" || value === "*") ? undefined : value;
}
