import {
  baseOf,
  type Handler,
  type Hook,
  type HookVariant,
  jsonText,
  notesAbout,
  PalmError,
  parentOf,
  unique,
  variableName,
} from "@palm/core/internal";
import {
  DIALECT_KEY,
  type HookSupport,
  isSourceFormat,
  referenceTypedHandlers,
  type Target,
  withoutSecrets,
  writeHookFile,
} from "@palm/targets";
import { hookOf } from "../../inventory/configs";
import { readerOf } from "../../inventory/copies";
import { exportNotes } from "../../plan/items";
import { entityOf } from "../../render/build";
import { keptKeyNotes, referenceNotes } from "../../resolve/inline-values";
import { bridgeAt } from "../../scope/bridges";
import { KIT } from "../../scope/scope";
import { isEdited } from "./choose";
import { assertKeysSurvive, joinHookCopies, keptKeysOf } from "./hook-keys";
import { type Adoption, type AdoptionJob, rootInKit, textFile } from "./kit";
import { withInstalledScripts, withOwnScripts } from "./scripts";

export async function adoptHook(job: AdoptionJob): Promise<Adoption> {
  const { workspace, copy, name } = job;
  const { scope } = workspace;
  const { real, owner } = readerOf(copy);
  const { dialect, written } = await handlersToAdopt(job);
  const root = owner ? rootInKit(owner, name) : "";
  const folder = owner?.source === KIT ? parentOf(owner.path) : root ? `${root}/hooks` : `hooks/${name}`;
  const entity = `hook:${name}`;
  const { handlers, files, notes } = owner
    ? withInstalledScripts(workspace, written, owner, { root, folder })
    : await withOwnScripts(workspace, written, { config: real, folder });

  // A file's name shows its dialect, where its events could be another's. One that is never guessed is stated inside.
  const isGuessed = isSourceFormat(dialect.id);
  const path = `${folder}/${dialect === scope.adapters[0] || !isGuessed ? "hooks" : `hooks.${dialect.id}`}.json`;
  const { hook, variables } = withReferences(job, { handlers, path, format: dialect.id });
  assertKeysSurvive(job, hook);
  // The plan names the variables in a hook's `env`, and cannot tell which of those in a command the user must set.
  const inEnv = hook.variants[0]?.handlers.flatMap(({ env = {} }) => Object.values(env)) ?? [];
  const inCommands = variables.filter((variable) => !inEnv.includes(`\${${variable}}`));
  const config = {
    ...(!isGuessed && { [DIALECT_KEY]: dialect.id }),
    ...writeHookFile(hook.variants[0]?.handlers ?? [], dialect.hooks as HookSupport),
  };
  return {
    entry: { kind: "hook", name },
    files: [...files, textFile(path, jsonText(config))],
    entity: hook,
    notes: [
      ...referenceNotes(variables, entity),
      ...exportNotes(inCommands, entity),
      ...keptKeyNotes(keptKeysOf(workspace, handlers), entity),
      ...notesAbout(hook, notes),
    ],
  };
}

/** The chosen copy's handlers. A bridged copy stands for its source's, since its scripts expect that dialect. */
async function handlersToAdopt(job: AdoptionJob): Promise<{ dialect: Target; written: Handler[] }> {
  const { workspace, copy, name } = job;
  const { scope } = workspace;
  const { target, owner } = readerOf(copy);
  const written = await joinHookCopies(job);
  const isBridged = owner?.outputs.some(
    ({ path }) =>
      bridgeAt(scope, path) && written.some(({ command }) => command?.includes(`bridge/${baseOf(path)}`)),
  );
  if (target.hooks && !isBridged) return { dialect: target, written };
  const hook = isEdited(workspace, copy[0]) ? undefined : await entityOf(workspace, owner, "hook");
  const [variant] = hook?.variants ?? [];
  const dialect = scope.adapters.find(({ id }) => id === variant?.format);
  if (variant && dialect) return { dialect, written: variant.handlers };
  const message = `This copy of hook:${name} runs through palm's bridge. Edit one that does not, and name it with --from. Or undo the edit, adopt the hook, and edit it in ${KIT}.`;
  throw new PalmError("E_CONFLICT", message);
}

/** The hook for the file at `path`, with references in place of its secrets, and the variables that those name. */
function withReferences(
  { workspace, copy, name, literal, isPrivate }: AdoptionJob,
  { handlers, path, format }: HookVariant,
): { hook: Hook; variables: string[] } {
  const { real } = readerOf(copy);
  const shown = workspace.disk.show(real);
  const isPublished = workspace.scope.name === "project" && !isPrivate;
  const typed = referenceTypedHandlers(handlers, { name, path: shown, literal: [...literal], isPublished });
  const { entity, variables } = withoutSecrets({ ...hookOf(name, typed.handlers, format, shown), path });
  const unkept = variables.filter((variable) =>
    literal.some((mark) => variableName(mark).endsWith(variable)),
  );
  if (unkept.length === 0)
    return { hook: entity as Hook, variables: unique([...typed.variables, ...variables]) };
  const message = `--literal cannot keep ${unkept.join(", ")} in hook:${name}: palm takes it for a secret in any hook file, at each install.`;
  throw new PalmError("E_SECRET", message);
}
