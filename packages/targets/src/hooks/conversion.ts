import type { Handler, Hook, HookVariant, Note } from "@palm/core/internal";
import type { Bridge } from "../bridge/bridge";
import type { RenderSetting } from "../places";
import type { Roots } from "../shell/roots";
import type { Target } from "../target";
import type { HookSupport } from "./support";

/** How one hook gets from the dialect it was written in to a target's. */
export interface HookConversion {
  target: Target;
  from: HookSupport;
  to: HookSupport;
  roots: Roots;
  bridge: Bridge | undefined;
  /** The marker variables of the other harnesses that load this file and must not run this handler from it. */
  markersFor(handler: Handler): string[];
  notes: Note[];
}

export function conversionFor(
  hook: Hook,
  target: Target,
  setting: RenderSetting,
): HookConversion & { variant: HookVariant | undefined } {
  const to = target.hooks as HookSupport;
  const variant = hook.variants.find(({ format }) => format === target.id) ?? hook.variants[0];
  const from = setting.formats.find(({ id }) => id === variant?.format)?.hooks ?? to;
  const { scope, machine, files } = setting;
  const roots: Roots = { scope, machine, files, plugin: hook.root, projectDir: to.projectDir };
  const needsTranslation = from !== to && (from.matchers.isNeutral || to.bridge?.wraps === false);
  const bridge = setting.bridgeHooks && needsTranslation ? to.bridge : undefined;
  return { target, variant, from, to, roots, bridge, markersFor: () => [], notes: [] };
}
