import { asObject, type Handler, type HookVariant, type Json, PROJECT_ROOT } from "@palm/core/internal";
import type { Target } from "../target";
import { isNamedSets, objects } from "./layouts";
import { alternativesOf } from "./matchers";
import { readHandlers } from "./read";
import { eventNames } from "./support";

/**
 * Reads the `hooks` of a hook file. Its dialect is the one that knows the most of its events and keys;
 * `hint` decides between equals.
 */
export function readVariant(
  events: Json | undefined,
  path: string,
  formats: readonly Target[],
  hint?: string,
): HookVariant {
  const sample = readHandlers(events);
  const items = Object.values(asObject(events)).flatMap(objects);
  const isGrouped = items.some((item) => "hooks" in item);
  const keys = new Set(items.flatMap(Object.keys));
  const hasSets = isNamedSets(events);
  const likeliest = hint ?? ownerOfTools(sample, formats)?.id;
  const score = ({ id, hooks, pluginManifest }: Target): number => {
    // No source is written in the format that only a bridge reads.
    if (!hooks || hooks.bridge?.wraps === false) return -1;
    // Only a harness that keeps named sets has a file of them, and it has no other.
    if (hasSets !== (hooks.container?.holds === "keys")) return -1;
    const names = eventNames(hooks);
    const known = sample.filter(({ event }) => names.includes(event)).length;
    // Many dialects look alike, and a file that names none is written for a harness that has plugins.
    if (pluginManifest === undefined && id !== likeliest) return known * 8 - 1;
    const hasShape = (hooks.shape === "groups") === isGrouped;
    const hasKey = keys.has(hooks.keys.command) || keys.has(hooks.keys.windows ?? "");
    return known * 8 + Number(hasShape) * 4 + Number(hasKey) * 2 + Number(id === likeliest);
  };
  const { id, hooks } = formats.reduce((best, target) => (score(target) > score(best) ? target : best));
  const placeholder = hooks?.projectPlaceholder;
  const handlers = readHandlers(events, hooks?.timeoutPerSecond).map((handler) =>
    handler.command && placeholder
      ? { ...handler, command: handler.command.replaceAll(placeholder, PROJECT_ROOT) }
      : handler,
  );
  return { format: id, path, handlers };
}

/** The only harness that has all the tools which the matchers name. */
function ownerOfTools(handlers: readonly Handler[], formats: readonly Target[]): Target | undefined {
  const named = handlers.flatMap(({ event, matcher }) =>
    matcher && /tool/i.test(event) ? alternativesOf(matcher) : [],
  );
  const [owner, ...others] = formats.filter(({ hooks }) => {
    const tools = hooks?.tools.flatMap(([, native]) => native.split("|"));
    return named.every((name) => tools?.includes(name));
  });
  return others.length > 0 ? undefined : owner;
}
