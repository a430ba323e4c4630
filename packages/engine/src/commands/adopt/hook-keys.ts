import {
  decode,
  defined,
  filled,
  type Handler,
  type Hook,
  isObject,
  isSameJson,
  type Json,
  type JsonObject,
  label,
  omit,
  PalmError,
  unique,
  uniqueBy,
} from "@palm/core/internal";
import {
  type ConfiguredHandler,
  KEY_MAPS,
  keysFor,
  readConfiguredHandlers,
  render,
  withKeysFor,
} from "@palm/targets";
import { eventsAt } from "../../inventory/configs";
import { readerOf } from "../../inventory/copies";
import type { ConfigEntry, LoadedCopy } from "../../inventory/found";
import { entityOf } from "../../render/build";
import { renderOptions } from "../../scope/site";
import type { Workspace } from "../../workspace/workspace";
import type { AdoptionJob } from "./kit";

/** The chosen copy's handlers, with the keys that each copy has for its own harness. */
export async function joinHookCopies({ workspace, copy, equals }: AdoptionJob): Promise<Handler[]> {
  const { target, owner } = readerOf(copy);
  const twins = equals.filter((other) => other !== copy).flatMap((other) => handlersOf(workspace, other));
  const installed = (await entityOf(workspace, owner, "hook"))?.variants[0]?.handlers ?? [];
  const others = workspace.scope.adapters.filter(({ id }) => id !== target.id);
  return handlersOf(workspace, copy).map((chosen, index, all) => {
    const { command, options } = chosen.handler;
    const ofTwins = twins
      .filter(({ handler }) => handler.command === command && handler.options.prompt === options.prompt)
      .map(({ id, harnessKeys, groupKeys, settings, handler }) => {
        const isSame = isSameJson(settingsOf(handler), settingsOf(chosen.handler));
        return { id, groupKeys, harnessKeys: isSame ? harnessKeys : { ...settings, ...harnessKeys } };
      });
    // An edited copy shows only its own harness's keys. Those of the other harnesses stay as they were installed.
    const before = installed.length === all.length ? installed[index] : undefined;
    const ofOthers = others.flatMap(({ id }) =>
      before
        ? { id, harnessKeys: keysFor(before, "harnessKeys", id), groupKeys: keysFor(before, "groupKeys", id) }
        : [],
    );
    return [chosen, ...ofTwins, ...ofOthers].reduce(
      (handler, { id, harnessKeys, groupKeys }) => withKeysFor(handler, id, { harnessKeys, groupKeys }),
      chosen.handler,
    );
  });
}

function settingsOf({ timeoutSeconds, options }: Handler): JsonObject {
  return { ...options, timeout: timeoutSeconds ?? null };
}

function handlersOf(workspace: Workspace, copy: LoadedCopy): (ConfiguredHandler & { id: string })[] {
  const { id, hooks } = readerOf(copy).target;
  const handlers = entriesOf(workspace, copy).flatMap(({ events }) =>
    hooks ? readConfiguredHandlers(events, hooks) : [],
  );
  return handlers.map((handler) => ({ ...handler, id }));
}

/** A copy's entries, each with all the keys of its group. */
function entriesOf({ disk }: Workspace, copy: LoadedCopy): { value: Json; events: JsonObject }[] {
  return uniqueBy(copy, ({ key }) => key).map(({ inConfig, load }) => {
    const { real, container, entry } = inConfig as ConfigEntry;
    const group =
      container.holds === "groups" && disk.shared(real, container.format).valueAt(entry.path.slice(0, -2));
    const value =
      isObject(group) && isObject(entry.value)
        ? { ...omit(group, ["matcher"]), ...entry.value }
        : entry.value;
    return { value, events: eventsAt({ real, container, entry: { ...entry, value } }, load) };
  });
}

/** By harness, the names of the keys that these handlers keep. */
export function keptKeysOf({ scope }: Workspace, handlers: readonly Handler[]): Record<string, JsonObject> {
  const keysOf = (id: string): JsonObject =>
    Object.assign({}, ...handlers.flatMap((handler) => KEY_MAPS.map((map) => keysFor(handler, map, id))));
  return defined(Object.fromEntries(scope.adapters.map(({ id }) => [id, filled(keysOf(id))])));
}

/** Keys whose meaning palm writes in another way, such as in the shell line. */
const REWRITTEN =
  "type matcher command bash exec args cwd working_directory env timeout timeoutSec enabled".split(" ");

/** Stops the adoption if a copy's own harness would get the hook back without one of its keys. */
export function assertKeysSurvive({ workspace, equals }: AdoptionJob, hook: Hook): void {
  const { site, disk } = workspace;
  for (const copy of equals) {
    const { target, real } = readerOf(copy);
    const { outputs, notes } = render(hook, renderOptions(site, [target.id]));
    // The original stays where it is for a harness that would be skipped.
    if (notes.some(({ code }) => code === "skipped-target")) continue;
    const written = outputs.flatMap((output) => {
      if (output.type === "fragment") return keyPaths(output.value);
      return output.path.endsWith(".json") ? keyPaths(JSON.parse(decode(output.bytes))) : [];
    });
    const values = entriesOf(workspace, copy).map(({ value }) => value);
    const isLost = (path: string): boolean => !written.some((other) => `.${other}`.endsWith(`.${path}`));
    const lost = values.flatMap((value) => keyPaths(value)).filter(isLost);
    if (values.some(hasTwoCommands)) lost.push("both command and bash");
    if (lost.length > 0) {
      const message = `palm cannot keep ${unique(lost).join(", ")} of ${label(hook)} in ${disk.show(real)}. Take that out, or leave the hook where it is.`;
      throw new PalmError("E_CONFLICT", message);
    }
  }
}

function hasTwoCommands(value: Json): boolean {
  return isObject(value) && "command" in value && "bash" in value && value.command !== value.bash;
}

/** The dotted path of each value. Lists and the `hooks` around them differ between layouts, and are left out. */
function keyPaths(value: Json, path: readonly string[] = []): string[] {
  if (Array.isArray(value) && value.length > 0) return value.flatMap((item) => keyPaths(item, path));
  if (!isObject(value) || Object.keys(value).length === 0) return path.length > 0 ? [path.join(".")] : [];
  return Object.entries(omit(value, REWRITTEN)).flatMap(([key, item]) =>
    keyPaths(item, key === "hooks" ? path : [...path, key]),
  );
}
