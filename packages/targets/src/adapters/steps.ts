import type { EntityKind } from "@palm/core/internal";
import type { ManualStep } from "../target";

/** For the kinds that a harness loads from a trusted project alone. */
export function trustStep(...kinds: EntityKind[]): ManualStep {
  return { kinds, scope: "project", text: "Loads once you trust the project in the harness." };
}

export const START_IN_ROOT_STEP: ManualStep = {
  kinds: ["hook"],
  scope: "project",
  text: "A project's hooks run only when the harness is started in the project's root.",
  code: "activation",
};
