import {
  attempt,
  type Container,
  isObject,
  type Json,
  joinPath,
  PalmError,
  parentOf,
  type Server,
  toPointer,
  truncate,
  unique,
  uniqueBy,
} from "@palm/core/internal";
import { exists, namesIn } from "@palm/disk/internal";
import {
  cleanSettings,
  createReferences,
  findSecrets,
  isMarked,
  referenceSecrets,
  referenceTypedValues,
  secretsAmong,
} from "@palm/guard/internal";
import { INLINE_SOURCE, type Manifest } from "@palm/manifest";
import { parseDocument } from "@palm/merge";
import {
  definitionOf,
  eventsIn,
  eventsOf,
  locationsOf,
  readHandlers,
  readServer,
  runsCode,
} from "@palm/targets";
import { configEntriesIn } from "../../inventory/configs";
import { commandText, serverText } from "../../inventory/programs";
import { subfoldersFor } from "../../render/machine";
import { asDeclared } from "../../resolve/inline-definition";
import { commandLine, locate, show, targetsOf } from "../../scope/scope";
import { type Claim, keyOf } from "../../workspace/claims";
import type { Workspace } from "../../workspace/workspace";
import { type Finding, finding } from "./finding";

/** A hook or server in a target's config, whoever put it there. */
interface Configured {
  kind: "hook" | "mcp";
  /** Its event, or its name. */
  name: string;
  value: Json;
  isOurs: boolean;
}

interface ConfigFile {
  kind: "hook" | "mcp";
  target: string;
  path: string;
  /** Undefined for a file that is one hook set. */
  container?: Container;
}

/** Looks through the targets' configs for programs that the lock does not explain, and for secrets. */
export function configFindings(
  workspace: Workspace,
  manifest: Manifest,
  claims: readonly Claim[],
): Finding[] {
  const { scope, disk } = workspace;
  const owned = new Set(claims.map(keyOf));
  const managed = new Set(claims.map(({ real }) => real));
  const inline = manifest.sources.find(({ name }) => name === INLINE_SOURCE)?.entries ?? [];
  const declared = inline.map(
    ({ name, definition = {} }): Configured => ({ kind: "mcp", name, value: definition, isOurs: true }),
  );
  const servers = inline.flatMap(({ name, definition = {} }) => {
    const server = serverIn({ kind: "mcp", name, value: definition, isOurs: true });
    return server ? [asDeclared(server, definition)] : [];
  });
  const inConfigs = configFiles(workspace, manifest).flatMap((file): Finding[] => {
    const path = show(scope, file.path);
    const entries = attempt(() => entriesOf(workspace, file, owned));
    if (entries instanceof PalmError) {
      return [
        { ...finding("unreadable", entries.message, { path, fix: `Repair ${path}.` }), level: "warning" },
      ];
    }
    const foreign = entries
      .filter(({ isOurs }) => !isOurs)
      .flatMap((entry) => commandsOf(entry).map((command) => ({ entry, command })));
    const fix =
      "If it is meant to be there, move it to ./agent-kit or palm.yaml, where it is reviewed. Otherwise delete it.";
    return [
      ...foreign.map(({ entry, command }) => {
        const what = entry.kind === "hook" ? `a ${entry.name} hook` : `the server "${entry.name}"`;
        return finding("foreign-program", `${path} has ${what} that the lock does not explain: ${command}`, {
          path,
          target: file.target,
          fix,
        });
      }),
      ...(managed.has(disk.real(file.path)) ? secretFindings(workspace, file.path, entries, servers) : []),
    ];
  });
  const inManifest = secretFindings(workspace, scope.manifestPath, declared, servers);
  return [
    ...inConfigs,
    ...(inManifest.length > 0 ? inManifest : servers.flatMap((server) => likelyFindings(workspace, server))),
  ];
}

function configFiles({ scope }: Workspace, manifest: Manifest): ConfigFile[] {
  const files = (["hook", "mcp"] as const).flatMap((kind) =>
    locationsOf(
      { kind, name: "*", subfolders: subfoldersFor(scope, { entry: { kind }, targets: manifest.targets }) },
      targetsOf(scope, manifest.targets),
      scope.name,
    ).flatMap((location): ConfigFile[] => {
      const { path, target } = location;
      if (location.type === "fragment")
        return exists(locate(scope, path))
          ? [{ kind, target: target.id, path, container: location.container }]
          : [];
      const names = namesIn(locate(scope, parentOf(path))).filter((name) => name.endsWith(".json"));
      return names.map((name) => ({ kind, target: target.id, path: joinPath(parentOf(path), name) }));
    }),
  );
  return uniqueBy(files, ({ kind, path }) => `${kind} ${path}`);
}

function entriesOf(
  { scope, disk }: Workspace,
  { kind, target, path, container }: ConfigFile,
  owned: ReadonlySet<string>,
): Configured[] {
  const real = disk.real(path);
  if (!container) {
    const events = eventsIn(
      parseDocument(disk.text(real)?.text ?? "", { format: "jsonc", file: disk.show(real) }),
    );
    return Object.entries(events ?? {}).map(([name, value]) => ({
      kind,
      name,
      value,
      isOurs: owned.has(real),
    }));
  }
  const file = disk.shared(real, container.format);
  return configEntriesIn(disk, real, container, kind === "hook").flatMap(
    ({ container: list, entry: { id, hash, value } }) => {
      const isOurs =
        owned.has(`${real}\n${toPointer(list.at)}\n${id}`) &&
        file.find({ container: list, id })?.hash === hash;
      const named =
        kind === "hook"
          ? Object.entries(eventsOf(value, list))
          : [[id, definitionOf(value, targetsOf(scope, [target]))] as const];
      return named.map(([name, content]) => ({ kind, name, value: content, isOurs }));
    },
  );
}

/** Shortened, and with any secret in it replaced. */
function commandsOf(entry: Configured): string[] {
  const { kind, name, value } = entry;
  const server = serverIn(entry);
  const handlers = kind === "hook" ? readHandlers({ [name]: value }).filter(runsCode) : [];
  const commands = [
    ...handlers.map((handler) => commandText(handler).text),
    ...(server ? serverText(server).commands : []),
  ];
  return commands.map((command) => truncate(command, 120));
}

function secretFindings(
  { scope, disk }: Workspace,
  file: string,
  entries: readonly Configured[],
  declared: readonly Server[],
): Finding[] {
  const path = show(scope, file);
  const fix =
    "Replace it with a reference to an environment variable, and revoke it if it was ever committed.";
  // In the home folder, the rest of such a file can hold the harness's own login.
  const text =
    scope.name === "project"
      ? (disk.text(disk.real(file))?.text ?? "")
      : JSON.stringify(entries.map(({ value }) => value));
  const marked = declared.flatMap(({ env, headers, literal = [] }) =>
    Object.entries({ ...env, ...headers }).flatMap(([name, value]) =>
      isMarked(literal, name) ? [value] : [],
    ),
  );
  // Blanking a short value could break up another token, so only the marked values that are tokens go.
  const unmarked = marked
    .filter((value) => findSecrets(value).length > 0)
    .reduce((rest, value) => rest.replaceAll(value, ""), text);
  const tokens = findSecrets(unmarked).map(({ name, line }) => {
    return finding("secret", `${path} holds a literal secret (${name}).`, {
      path,
      line: scope.name === "project" ? line : undefined,
      fix,
    });
  });
  if (tokens.length > 0) return tokens;
  const holdsSecret = (entry: Configured): boolean => {
    const own = entry.isOurs ? declared.find(({ name }) => name === entry.name) : undefined;
    // The marks of a server from palm.yaml are there, so it is judged there, and not in each harness's spelling.
    const server = own?.literal || own?.harnessKeys ? own : serverIn(entry);
    return server !== undefined && referenceSecrets(server).secrets.length > 0;
  };
  return entries
    .filter(holdsSecret)
    .map(({ name }) =>
      finding("secret", `${path} holds a literal secret in the server "${name}".`, { path, fix }),
    );
}

/** Trusted hashes cover these values, so they are installed as they stand, and only a strict check fails. */
function likelyFindings({ scope }: Workspace, server: Server): Finding[] {
  const { referUnmarked, values } = createReferences(server);
  const refer = (words: string[], value: string): string => referUnmarked([server.name, ...words], value);
  cleanSettings(server.harnessKeys ?? {}, { refer, strictness: "likely" });
  const names = unique([...referenceTypedValues(server, "likely").secrets, ...secretsAmong(values)]);
  if (names.length === 0) return [];
  const path = show(scope, scope.manifestPath);
  const message = `${path} seems to hold a secret in the server "${server.name}": ${names.join(", ")}.`;
  const fix = `In ${path}, write ${names.map((name) => `\${${name}}`).join(", ")} in its place, and revoke it if it was ever committed. If it is no secret, add literal: [${names.join(", ")}] to the server. Then run ${commandLine(scope, ["install"])}.`;
  return [{ ...finding("secret", message, { entity: `mcp:${server.name}`, path, fix }), level: "warning" }];
}

/** Undefined for a hook, and for a server that cannot be read. */
function serverIn({ kind, name, value }: Configured): Server | undefined {
  if (kind !== "mcp" || !isObject(value)) return undefined;
  const server = attempt(() => readServer(name, value, { path: "", root: "" }));
  return server instanceof PalmError ? undefined : server;
}
