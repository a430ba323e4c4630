import { deepEqual, match, ok } from "node:assert/strict";
import { own, type ScopeName } from "@palm/core/internal";
import { type Adapter, asTarget, defineTarget, type Target } from "@palm/targets";
import { DOCUMENT_CLAUSES } from "./documents";
import { LIFECYCLE_CLAUSES } from "./lifecycle";
import { PROGRAM_CLAUSES } from "./programs";
import { adaptersWith, type ContractOptions, withSandboxes } from "./sandbox";
import { TEXT_CLAUSES } from "./text";

export type { ContractOptions };

/** One test. `run` throws if the adapter fails it. */
export interface ContractCase {
  name: string;
  /** Throws when the adapter breaks this part of the contract. */
  run(): Promise<void>;
}

const DATA_CLAUSES: Record<string, (target: Target) => void> = {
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
      const sameToken = others.flatMap(({ homes }) => own(homes, token) ?? []);
      const isFree =
        !["home", "palm"].includes(token) && sameToken.every((other) => other.default === home.default);
      ok(isFree, `<${token}> stands for another folder already`);
    }
  },

  "its paths are safe, and their tokens defined": defineTarget,
};

const SCOPES: readonly ScopeName[] = ["project", "global"];
const CLAUSES = { ...LIFECYCLE_CLAUSES, ...DOCUMENT_CLAUSES, ...TEXT_CLAUSES, ...PROGRAM_CLAUSES };

/**
 * What every adapter must do, as cases for any test framework:
 * `test.each(adapterContract(target))("$name", ({ run }) => run())`.
 * They install into temporary folders, and need `git` and `sh` on the `PATH`.
 */
export function adapterContract(adapter: Adapter, options: ContractOptions = {}): ContractCase[] {
  const target = asTarget(adapter);
  return [
    ...Object.entries(DATA_CLAUSES).map(([name, clause]) => ({ name, run: async () => clause(target) })),
    ...SCOPES.flatMap((scope) =>
      Object.entries(CLAUSES).map(([name, clause]) => ({
        name: `${scope}: ${name}`,
        run: () => withSandboxes({ target, scope, options }, clause),
      })),
    ),
  ];
}
