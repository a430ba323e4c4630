import { deepEqual, match, ok } from "node:assert/strict";
import { ENTITY_KINDS, isSafePath, own, type ScopeName } from "@palm/core/internal";
import { allPlaces, type Target } from "@palm/targets";
import { adaptersWith } from "./world";

const TOKEN = /^<([^>]+)>\/?/;
const SHARED_TOKENS = ["home", "palm"];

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
        !SHARED_TOKENS.includes(token) && rivals.every((rival) => rival.default === home.default);
      ok(isFree, `<${token}> stands for another folder already`);
    }
  },

  "its paths are safe, and their tokens defined"(target) {
    for (const [token, home] of Object.entries(target.homes))
      ok(home.default === "" || isSafePath(home.default), `<${token}> is not below the home folder`);
    for (const scope of ["project", "global"] as const) {
      for (const path of target.signs[scope]) assertPath(target, scope, path);
      for (const kind of ENTITY_KINDS) {
        for (const { path } of allPlaces(target, kind, scope)) {
          assertPath(target, scope, path);
          const isOwnFile =
            kind === "skill" || kind === "agent" || (kind === "hook" && !target.hooks?.container);
          ok(!isOwnFile || path.includes("<n>"), `every ${kind} would be written to ${path}`);
        }
      }
    }
  },
};

function assertPath({ homes, subfolder }: Target, scope: ScopeName, path: string): void {
  const token = TOKEN.exec(path)?.[1];
  if (scope === "project") ok(token === undefined, `${path} is not in the project`);
  else ok([...SHARED_TOKENS, ...Object.keys(homes)].includes(token ?? ""), `${path} starts at no home`);
  const rest = path.replace(TOKEN, "").replace(subfolder ? /<n>|<sub>/g : /<n>/g, "x");
  ok(!rest.includes("<"), `${path} has a token that nothing defines`);
  ok((token !== undefined && rest === "") || isSafePath(rest), `${path} is not a safe path`);
}
