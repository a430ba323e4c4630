import { deepEqual, match, ok } from "node:assert/strict";
import { own } from "@palm/core/internal";
import { defineTarget, type Target } from "@palm/targets";
import { adaptersWith } from "./sandbox";

export const DATA_CLAUSES: Record<string, (target: Target) => void> = {
  "its names are its own"(target) {
    const namesOf = ({ id, aliases = [] }: Target): string[] => [id, ...aliases];
    const others = adaptersWith(target).filter((other) => other !== target);
    match(target.id, /^[a-z][a-z0-9-]*$/);
    ok(target.name && target.checked, "it needs a name, and what it was checked against");
    const taken = others.flatMap(namesOf);
    deepEqual(
      namesOf(target).filter((name) => taken.includes(name)),
      [],
      "another adapter has this id or alias",
    );
    for (const [token, home] of Object.entries(target.homes)) {
      const rivals = others.flatMap(({ homes }) => own(homes, token) ?? []);
      const isFree =
        !["home", "palm"].includes(token) && rivals.every((rival) => rival.default === home.default);
      ok(isFree, `<${token}> stands for another folder already`);
    }
  },

  "its paths are safe, and their tokens defined": defineTarget,
};
