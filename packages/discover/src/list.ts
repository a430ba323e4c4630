import { type Kind, openFiles, type Tree } from "@palm/core/internal";
import { discover } from "./discover";

/** One entity or plugin that a source offers. */
export interface Discovered {
  kind: Kind;
  name: string;
  /** Its file; for a skill or a plugin, its folder. */
  path: string;
  description?: string;
  /** Whether it runs code. */
  program: boolean;
  /** Why it cannot be installed. */
  problem?: string;
}

/** What a source's files offer. `name` is given to a skill or hook set at the root that has none of its own. */
export async function listOffers(tree: Tree, name = "source"): Promise<Discovered[]> {
  const { offers } = await discover(await openFiles(tree), { name });
  return offers
    .filter(({ isUnlisted }) => !isUnlisted)
    .map(({ kind, name, path, description, isProgram: program, problem }) => {
      return { kind, name, path: path || ".", description, program, problem: problem?.message };
    });
}
