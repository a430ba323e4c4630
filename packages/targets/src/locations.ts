import { type Container, joinPath, type Kind, type ScopeName } from "@palm/core";
import { BLOCKS } from "./instructions/block";
import { fill, placesIn, ruleFor } from "./places";
import type { PlaceRule, Target } from "./target";

/** Somewhere an adapter can write for one entity. */
export type Location = { target: Target; path: string } & (
  | { type: "file" | "folder" }
  | { type: "fragment"; container: Container }
);

export interface Subject {
  kind: Kind;
  name: string;
  at?: string;
}

/**
 * Everywhere these targets could have put an entity, whatever the machine. A lock is untrusted, so a
 * path in it counts only if it is one of these.
 */
export function locationsOf(subject: Subject, targets: readonly Target[], scope: ScopeName): Location[] {
  return targets.flatMap((target): Location[] => {
    const paths = (rule: PlaceRule): string[] => placesIn(rule).map(({ path }) => fill(path, subject.name));
    const own = paths(ruleFor(target, subject.kind, scope));
    if (subject.kind === "skill") return own.map((path) => ({ target, path, type: "folder" }));
    if (subject.kind === "agent" || !target.instructions)
      return own.map((path) => ({ target, path, type: "file" }));

    const { write, nests, listedIn } = target.instructions;
    const placed = own.map((path) => (nests ? joinPath(subject.at ?? "", path) : path));
    if (write === "block")
      return placed.map((path) => ({ target, path, type: "fragment", container: BLOCKS }));
    const lists = (listedIn ? [listedIn] : []).flatMap(({ places, container }) =>
      paths(places[scope]).map((path): Location => ({ target, path, type: "fragment", container })),
    );
    return [...placed.map((path): Location => ({ target, path, type: "file" })), ...lists];
  });
}
