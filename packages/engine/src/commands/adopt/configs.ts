import {
  type EntityFile,
  encode,
  type Handler,
  type Hook,
  info,
  type JsonObject,
  label,
  matchesGlob,
  type Note,
  PalmError,
  parentOf,
  unique,
  variableName,
  warning,
} from "@palm/core/internal";
import type { Strictness } from "@palm/guard/internal";
import type { LockEntry } from "@palm/lock";
import {
  DIALECT_KEY,
  extraKeys,
  isSourceFormat,
  referenceTypedHandlers,
  withoutSecrets,
  writeHookFile,
} from "@palm/targets";
import { entityOf } from "../../render/build";
import { inlineDefinition } from "../../resolve/inline-definition";
import { keptKeyNotes, referenceNotes, withoutPrivateValues } from "../../resolve/inline-values";
import { bridgeAt } from "../../scope/bridges";
import { KIT } from "../../scope/scope";
import type { Workspace } from "../../workspace/workspace";
import type { Adopting, Adoption } from "./adoption";
import { type Copy, isEdited } from "./choose";
import { assertKeysReturn, keptKeysOf, readerOf, readHookCopies } from "./hook-keys";
import { rootInKit } from "./kit";
import { privateAmong } from "./originals";
import { copiedFiles, scriptFolderOf, unrendered, withScripts } from "./scripts";
import { readCopies } from "./server-keys";

export async function adoptHook(
  workspace: Workspace,
  copy: Copy,
  name: string,
  { equals, literal }: Adopting,
): Promise<Adoption> {
  const { scope } = workspace;
  const { target, real, owner } = readerOf(copy);
  const dialect = target.hooks;
  const written = await readHookCopies(workspace, copy, equals);
  const bridge = owner?.outputs
    .find(({ path }) => bridgeAt(scope, path))
    ?.path.split("/")
    .at(-1);
  if (!dialect || (bridge && written.some(({ command }) => command?.includes(bridge)))) {
    throw new PalmError(
      "E_CONFLICT",
      `This copy of hook:${name} runs through palm's bridge. Edit one that does not, and name it with --from.`,
    );
  }

  const root = owner && rootInKit(owner, name);
  const folder = owner?.source === KIT ? parentOf(owner.path) : root ? `${root}/hooks` : `hooks/${name}`;
  const files: EntityFile[] = owner
    ? copiedFiles(workspace, owner, root ?? "").filter(({ path }) => !isHookFile(path, folder))
    : [];
  const handlers: Handler[] = [];
  const left: string[] = [];
  for (const { command, ...rest } of written) {
    const moved =
      command === undefined || owner
        ? undefined
        : await withScripts(workspace, command, { config: real, to: folder });
    files.push(...(moved?.files ?? []));
    left.push(...(moved?.left ?? []));
    handlers.push({
      ...rest,
      command: owner && command ? unrendered(command, scriptFolderOf(owner)) : moved?.command,
    });
  }

  // A file's name shows its dialect, where its events could be another's. One that is never guessed is stated inside.
  const isGuessed = isSourceFormat(target.id);
  const path = `${folder}/${target === scope.adapters[0] || !isGuessed ? "hooks" : `hooks.${target.id}`}.json`;
  const shown = workspace.disk.show(real);
  const isPublished = scope.name === "project" && (await strictnessFor(workspace, equals)) !== "private";
  const typed = referenceTypedHandlers(handlers, { name, path: shown, literal: [...literal], isPublished });
  const { entity, variables: further } = withoutSecrets({
    kind: "hook",
    name,
    path,
    root: "",
    variants: [{ format: target.id, path: shown, handlers: typed.handlers }],
  });
  const variables = unique([...typed.variables, ...further]);
  const unkept = further.filter((variable) => literal.some((mark) => variableName(mark).endsWith(variable)));
  if (unkept.length > 0) {
    const message = `--literal cannot keep ${unkept.join(", ")} in hook:${name}: palm takes it for a secret in any hook file, at each install.`;
    throw new PalmError("E_SECRET", message);
  }
  assertKeysReturn(workspace, entity as Hook, equals);
  const file = jsonFile(path, {
    ...(!isGuessed && { [DIALECT_KEY]: target.id }),
    ...writeHookFile((entity as Hook).variants[0]?.handlers ?? [], dialect),
  });
  const about = { entity: label(entity) };
  return {
    entry: { kind: "hook", name },
    files: [...files, file],
    entity,
    notes: [
      ...referenceNotes(variables, about.entity),
      ...exportNotes(entity as Hook, variables),
      ...keptKeyNotes(keptKeysOf(workspace, handlers), about.entity),
      ...left.map((script) =>
        warning(
          "unresolved",
          `${script} is ignored by git or may use files that cannot come along, so it runs where it is. Consent does not cover it.`,
          about,
        ),
      ),
      ...(files.length > 0 && !owner
        ? [info("kept", "Copied its scripts, and left the originals, which other hooks may use.", about)]
        : []),
    ],
  };
}

/** The plan names the variables in a hook's `env`, and cannot tell which of those in a command the user must set. */
function exportNotes(hook: Hook, variables: readonly string[]): Note[] {
  const inEnv = hook.variants.flatMap(({ handlers }) =>
    handlers.flatMap(({ env = {} }) => Object.values(env)),
  );
  const lines = variables.filter((name) => !inEnv.includes(`\${${name}}`)).map((name) => `export ${name}=…`);
  const message = `Set these where the harness starts:\n${lines.join("\n")}`;
  return lines.length > 0 ? [info("export", message, { entity: label(hook) })] : [];
}

/** A value is the user's alone only if no copy of it is in a file that the team has. */
async function strictnessFor(workspace: Workspace, equals: readonly Copy[]): Promise<Strictness> {
  const handMade = equals.filter(([{ owner }]) => !owner);
  return (await privateAmong(workspace, handMade)).length === equals.length ? "private" : "strict";
}

export async function adoptServer(
  workspace: Workspace,
  copy: Copy,
  name: string,
  adopting: Adopting,
): Promise<Adoption> {
  const [{ owner }] = copy;
  if (owner?.scripts !== undefined && owner.scripts !== ".")
    return adoptPackagedServer(workspace, copy, { owner, name });
  const { server, notes } = withoutPrivateValues(
    workspace.scope,
    await readCopies(workspace, copy, name, adopting),
    await strictnessFor(workspace, adopting.equals),
  );
  return {
    entry: { kind: "mcp", name, definition: inlineDefinition(server) },
    files: [],
    entity: server,
    notes,
  };
}

/** A server that came with its own files. Each harness starts it in another way, so only its source has its command. */
async function adoptPackagedServer(
  workspace: Workspace,
  copy: Copy,
  { owner, name }: { owner: LockEntry; name: string },
): Promise<Adoption> {
  const entity = await entityOf(workspace, owner, "mcp");
  if (!entity || isEdited(workspace, copy)) {
    const message = `palm can keep edits to the files of mcp:${name}, and not to the entry that starts them. Undo that one, and make it in ${KIT} afterwards:`;
    throw new PalmError("E_CONFLICT", message, {
      next: { run: "diff", names: [label(owner)] },
    });
  }
  const root = rootInKit(owner, name);
  const file = jsonFile(owner.source === KIT ? owner.path : `${root}/.mcp.json`, {
    mcpServers: { [name]: { ...extraKeys(entity), ...inlineDefinition(entity) } },
  });
  return {
    entry: { kind: "mcp", name },
    files: [...copiedFiles(workspace, owner, root), file],
    entity,
    notes: [],
  };
}

function isHookFile(path: string, folder: string): boolean {
  return parentOf(path) === folder && matchesGlob(path, "**/*hooks*.json");
}

function jsonFile(path: string, value: JsonObject): EntityFile {
  return { path, bytes: encode(`${JSON.stringify(value, undefined, 2)}\n`), executable: false };
}
