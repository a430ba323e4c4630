import {
  attempt,
  baseOf,
  type Hook,
  type HookVariant,
  mapOf,
  type Note,
  noteOf,
  PalmError,
  type Server,
  warning,
} from "@palm/core/internal";
import { anchorEntity, type CommandOrigin } from "./anchor";
import { noUsedPaths } from "./used-paths";

/** A hook set without those further files whose scripts palm cannot find. Their harnesses get the main file, converted. */
export function withUsableVariants(
  entity: Hook | Server,
  origin: CommandOrigin,
): { entity: Hook | Server; notes: Note[] } {
  if (entity.kind !== "hook" || origin.inRepo !== undefined) return { entity, notes: [] };
  const missingScript = (variant: HookVariant): string | undefined => {
    const used = noUsedPaths();
    const anchored = attempt(() => anchorEntity({ ...entity, variants: [variant] }, { ...origin, used }));
    if (!(anchored instanceof PalmError)) return used.unresolved[0];
    return anchored.code === "E_NOT_FOUND" ? (noteOf(anchored).fields?.[0] ?? "a script") : undefined;
  };
  const unusable = mapOf(entity.variants.slice(1), missingScript);
  return {
    entity: { ...entity, variants: entity.variants.filter((variant) => !unusable.has(variant)) },
    notes: [...unusable].map(([{ path }, script]) =>
      warning(
        "unresolved",
        `${path} runs ${script}, which palm cannot find, so ${entity.path} stands in for it.`,
        {
          path,
          fields: [baseOf(script)],
        },
      ),
    ),
  };
}
