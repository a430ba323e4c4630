import { isSafeName } from "@palm/core/internal";
import { usesSubfolder } from "@palm/targets";
import { type Scope, targetsOf } from "../../scope/scope";

/** Gives the category that the user picks for a skill, or undefined where there is no one to ask or no choice. */
export type CategoryQuestion = (targets: readonly string[]) => Promise<string | undefined>;

/** The category is asked for once, however often the plan is made. */
export function createCategoryQuestion(scope: Scope): CategoryQuestion {
  let answer: Promise<string> | undefined;
  return async (ids) => {
    const target = targetsOf(scope, ids).find(
      (candidate) => candidate.subfolder?.defaultCategory && usesSubfolder(candidate, "skill", scope.name),
    );
    const { choices, defaultCategory = "" } = target?.subfolder ?? {};
    const categories = new Set([...(choices?.(scope.probe).filter(isSafeName) ?? []), defaultCategory]);
    if (target && categories.size > 1)
      answer ??= scope.context.chooseCategory?.(target.name, [...categories]);
    return answer;
  };
}
