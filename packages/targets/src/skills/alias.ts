import { isSafeName, type ScopeName } from "@palm/core/internal";
import { fillName } from "../places";
import type { Target } from "../target";

/** Where a target keeps a skill's alias, `plugin:member`. A lock is untrusted, so each half must be one safe name. */
export function aliasPath(
  { skills }: Target,
  alias: string | undefined,
  scope: ScopeName,
): string | undefined {
  const halves = alias?.split(":") ?? [];
  const template = skills?.alias?.places[scope];
  return template && halves.length === 2 && halves.every(isSafeName)
    ? fillName(template, halves.join("/"))
    : undefined;
}
