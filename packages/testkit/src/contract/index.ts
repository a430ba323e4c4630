import type { ScopeName } from "@palm/core/internal";
import { type Adapter, asTarget } from "@palm/targets";
import { DATA_CLAUSES } from "./data";
import { DOCUMENT_CLAUSES } from "./documents";
import { LIFECYCLE_CLAUSES } from "./lifecycle";
import { PROGRAM_CLAUSES } from "./programs";
import { type ContractOptions, withSandboxes } from "./sandbox";
import { TEXT_CLAUSES } from "./text";

export type { ContractOptions };

/** One test. `run` throws if the adapter fails it. */
export interface ContractCase {
  name: string;
  /** Throws when the adapter breaks this part of the contract. */
  run(): Promise<void>;
}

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
