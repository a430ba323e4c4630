import {
  attempt,
  type Hook,
  type HookVariant,
  info,
  type Note,
  PalmError,
  type Server,
} from "@palm/core/internal";
import { anchorEntity, type CommandOrigin } from "./anchor";
import { noUsedPaths } from "./used-paths";

/** A hook set without those further files whose scripts palm cannot find. Their harnesses get the main file, converted. */
export function withUsableVariants(
  entity: Hook | Server,
  origin: CommandOrigin,
): { entity: Hook | Server; notes: Note[] } {
  if (entity.kind !== "hook" || origin.inRepo !== undefined) return { entity, notes: [] };
  const lacksScripts = (variant: HookVariant): boolean => {
    const used = noUsedPaths();
    const anchored = attempt(() => anchorEntity({ ...entity, variants: [variant] }, { ...origin, used }));
    return anchored instanceof PalmError ? anchored.code === "E_NOT_FOUND" : used.unresolved.length > 0;
  };
  const unusable = entity.variants.slice(1).filter(lacksScripts);
  return {
    entity: { ...entity, variants: entity.variants.filter((variant) => !unusable.includes(variant)) },
    notes: unusable.map(({ path }) =>
      info("left-out", `${path} runs scripts that palm cannot find, so ${entity.path} stands in for it.`, {
        path,
      }),
    ),
  };
}
