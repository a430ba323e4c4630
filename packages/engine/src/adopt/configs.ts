import {
  type EntityFile,
  encode,
  type Handler,
  type Hook,
  info,
  type JsonObject,
  label,
  matchesGlob,
  omit,
  PalmError,
  parentOf,
  uniqueBy,
  warning,
} from "@palm/core/internal";
import { referenceSecrets } from "@palm/guard/internal";
import type { LockEntry } from "@palm/lock/internal";
import { readHandlers, readServer, withoutSecrets, writeHookFile } from "@palm/targets/internal";
import { renderAgain } from "../build/build";
import { definitionAt, eventsAt } from "../inventory/configs";
import type { Spot } from "../inventory/found";
import { inlineDefinition, inlineNotes } from "../resolve/inline-definition";
import { isBridge } from "../scope/assets";
import { commandLine, KIT } from "../scope/scope";
import type { Workspace } from "../scope/workspace";
import type { Adoption } from "./adoption";
import { type Copy, isEdited } from "./choose";
import { rootInKit } from "./kit";
import { copiedFiles, scriptFolderOf, unrendered, withScripts } from "./scripts";

export async function adoptHook(workspace: Workspace, copy: Copy, name: string): Promise<Adoption> {
  const { scope } = workspace;
  const { target, real, owner } = copy.find((found) => found.target.hooks) ?? copy[0];
  const dialect = target.hooks;
  const written = uniqueBy(copy, ({ key }) => key).flatMap(({ spot, load }) =>
    readHandlers(eventsAt(spot as Spot, load), dialect?.second),
  );
  const bridge = owner?.outputs
    .find(({ path }) => isBridge(scope, path))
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

  // A file's name shows its dialect, where its events could be another's.
  const path = `${folder}/${target === scope.adapters[0] ? "hooks" : `hooks.${target.id}`}.json`;
  const { entity, variables } = withoutSecrets({
    kind: "hook",
    name,
    path,
    root: "",
    variants: [{ format: target.id, path: workspace.disk.show(real), handlers }],
  });
  const file = jsonFile(path, writeHookFile((entity as Hook).variants[0]?.handlers ?? [], dialect));
  const about = { entity: label(entity) };
  return {
    entry: { kind: "hook", name },
    files: [...files, file],
    entity,
    notes: [
      ...(variables.length > 0
        ? [info("secret", `Replaced a secret with a reference to ${variables.join(", ")}.`, about)]
        : []),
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

export async function adoptServer(workspace: Workspace, copy: Copy, name: string): Promise<Adoption> {
  const [{ spot, load, owner, real }] = copy;
  if (owner?.scripts !== undefined && owner.scripts !== ".")
    return adoptPackagedServer(workspace, copy, { owner, name });
  const path = workspace.disk.show(real);
  const written = definitionAt(spot as Spot, load) ?? {};
  if (load.codeIn?.((spot as Spot).entry.value as JsonObject).length) {
    throw new PalmError(
      "E_UNSAFE",
      `${path} works out a value of ${name} by running code, which no other harness can. Write a variable there.`,
    );
  }
  const { server, variables } = referenceSecrets(
    readServer(name, omit(written, [load.flag?.key ?? ""]), { path, root: "" }),
  );
  return {
    entry: { kind: "mcp", name, definition: inlineDefinition(server) },
    files: [],
    entity: server,
    notes: inlineNotes(server, variables),
  };
}

/** A server that came with its own files. Each harness starts it in another way, so only its source has its command. */
async function adoptPackagedServer(
  workspace: Workspace,
  copy: Copy,
  { owner, name }: { owner: LockEntry; name: string },
): Promise<Adoption> {
  const entity = (await renderAgain(workspace, [owner])).built[0]?.entity;
  if (entity?.kind !== "mcp" || isEdited(workspace, copy)) {
    const message = `palm can keep edits to the files of mcp:${name}, and not to the entry that starts them. Undo that one, and make it in ${KIT} afterwards:`;
    throw new PalmError("E_CONFLICT", message, {
      hint: commandLine(workspace.scope, ["diff", label(owner)]),
    });
  }
  const root = rootInKit(owner, name);
  const file = jsonFile(owner.source === KIT ? owner.path : `${root}/.mcp.json`, {
    mcpServers: { [name]: inlineDefinition(entity) },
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
