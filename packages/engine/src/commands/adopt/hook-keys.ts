import {
  canonicalJson,
  decode,
  type Handler,
  type Hook,
  isObject,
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
import type { ConfigEntry, LoadedItem } from "../../inventory/found";
import { entityOf } from "../../render/build";
import { renderOptions } from "../../scope/site";
import type { Workspace } from "../../workspace/workspace";
import type { Copy } from "./choose";

/** The harness in whose dialect a copy is written. */
export function readerOf(copy: Copy): LoadedItem {
  return copy.find((found) => found.target.hooks) ?? copy[0];
}

/** The chosen copy's handlers, with the keys that each copy has for its own harness. */
export async function readHookCopies(
  workspace: Workspace,
  copy: Copy,
  equals: readonly Copy[],
): Promise<Handler[]> {
  const { target, owner } = readerOf(copy);
  const twins = equals
    .filter((other) => other !== copy)
    .flatMap((other) =>
      handlersOf(workspace, other).map((twin) => ({ ...twin, id: readerOf(other).target.id })),
    );
  const installed = (await entityOf(workspace, owner, "hook"))?.variants[0]?.handlers ?? [];
  const others = workspace.scope.adapters.filter(({ id }) => id !== target.id);

  return handlersOf(workspace, copy).map((chosen, index, all) => {
    const ofTwins = twins
      .filter(
        ({ handler }) =>
          handler.command === chosen.handler.command &&
          handler.options.prompt === chosen.handler.options.prompt,
      )
      .map(({ id, harnessKeys, groupKeys, settings, handler }) => {
        const isSame = canonicalJson(settingsOf(handler)) === canonicalJson(settingsOf(chosen.handler));
        return { id, groupKeys, harnessKeys: isSame ? harnessKeys : { ...settings, ...harnessKeys } };
      });
    // An edited copy shows only its own harness's keys. The others' are where they were.
    const before = installed.length === all.length ? installed[index] : undefined;
    const ofOthers = before
      ? others.map(({ id }) => ({
          id,
          harnessKeys: keysFor(before, "harnessKeys", id),
          groupKeys: keysFor(before, "groupKeys", id),
        }))
      : [];
    return [{ ...chosen, id: target.id }, ...ofTwins, ...ofOthers].reduce(
      (handler, { id, harnessKeys, groupKeys }) => withKeysFor(handler, id, { harnessKeys, groupKeys }),
      chosen.handler,
    );
  });
}

function settingsOf({ timeoutSeconds, options }: Handler): JsonObject {
  return { ...options, timeout: timeoutSeconds ?? null };
}

function handlersOf(workspace: Workspace, copy: Copy): ConfiguredHandler[] {
  const { hooks } = readerOf(copy).target;
  return hooks
    ? entriesOf(workspace, copy).flatMap(({ events }) => readConfiguredHandlers(events, hooks))
    : [];
}

/** A copy's entries, each with all the keys of its group. */
function entriesOf({ disk }: Workspace, copy: Copy): { value: Json; events: JsonObject }[] {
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
  return Object.fromEntries(
    scope.adapters
      .map(({ id }) => [id, keysOf(id)] as const)
      .filter(([, keys]) => Object.keys(keys).length > 0),
  );
}

/** Keys whose meaning palm writes in another way, such as in the shell line. */
const REWRITTEN =
  "type matcher command bash exec args cwd working_directory env timeout timeoutSec enabled".split(" ");

/** Stops the adoption if a copy's own harness would get the hook back without one of its keys. */
export function assertKeysReturn(workspace: Workspace, hook: Hook, equals: readonly Copy[]): void {
  const { site, disk } = workspace;
  for (const copy of equals) {
    const { target, real } = readerOf(copy);
    const { outputs, notes } = render(hook, renderOptions(site, [target.id]));
    // Then the original stays where it is.
    if (notes.some(({ code }) => code === "skipped-target")) continue;
    const written = outputs.flatMap((output) =>
      output.type === "fragment"
        ? keyPaths(output.value)
        : output.path.endsWith(".json")
          ? keyPaths(JSON.parse(decode(output.bytes)))
          : [],
    );
    const values = entriesOf(workspace, copy).map(({ value }) => value);
    const lost = [
      ...values
        .flatMap((value) => keyPaths(value))
        .filter((path) => !written.some((other) => `.${other}`.endsWith(`.${path}`))),
      ...(values.some(hasTwoCommands) ? ["both command and bash"] : []),
    ];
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
