import {
  attempt,
  type Container,
  isObject,
  type Json,
  joinPath,
  PalmError,
  parentOf,
  REDACTED,
  toPointer,
  truncate,
  uniqueBy,
} from "@palm/core/internal";
import { exists, namesIn } from "@palm/disk/internal";
import { findSecrets, type Referenced, referenceSecrets, replaceTokens } from "@palm/guard/internal";
import { INLINE_SOURCE, type Manifest } from "@palm/manifest/internal";
import { parseDocument } from "@palm/merge/internal";
import {
  definitionOf,
  eventsIn,
  eventsOf,
  invocationsOfServer,
  locationsOf,
  readHandlers,
  readServer,
  runsCode,
} from "@palm/targets/internal";
import { subfoldersFor } from "../build/machine";
import { spotsIn } from "../inventory/configs";
import { type Claim, keyOf } from "../scope/claims";
import { locate, show, targetsOf } from "../scope/scope";
import type { Workspace } from "../scope/workspace";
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
      ...(managed.has(disk.real(file.path)) ? secretFindings(workspace, file.path, entries) : []),
    ];
  });
  const inline = manifest.sources.find(({ name }) => name === INLINE_SOURCE)?.entries ?? [];
  const declared = inline.map(
    ({ name, definition = {} }): Configured => ({ kind: "mcp", name, value: definition, isOurs: true }),
  );
  return [...inConfigs, ...secretFindings(workspace, scope.manifestPath, declared)];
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
  return spotsIn(disk, real, container, kind === "hook").flatMap(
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
  const referenced = referencedServer(entry);
  const invocations =
    kind === "hook"
      ? readHandlers({ [name]: value }).filter(runsCode)
      : referenced
        ? invocationsOfServer(referenced.server)
        : [];
  return invocations.map(({ type, command = type, args = [] }) =>
    truncate(
      replaceTokens([command, ...args].join(" "), () => REDACTED),
      120,
    ),
  );
}

function secretFindings({ scope, disk }: Workspace, file: string, entries: readonly Configured[]): Finding[] {
  const path = show(scope, file);
  const fix =
    "Replace it with a reference to an environment variable, and revoke it if it was ever committed.";
  // In the home folder, the rest of such a file can hold the harness's own login.
  const text =
    scope.name === "project"
      ? (disk.text(disk.real(file))?.text ?? "")
      : JSON.stringify(entries.map(({ value }) => value));
  const tokens = findSecrets(text).map(({ name, line }) => {
    return finding("secret", `${path} holds a literal secret (${name}).`, {
      path,
      line: scope.name === "project" ? line : undefined,
      fix,
    });
  });
  if (tokens.length > 0) return tokens;
  return entries
    .filter((entry) => referencedServer(entry)?.secrets.length)
    .map(({ name }) =>
      finding("secret", `${path} holds a literal secret in the server "${name}".`, { path, fix }),
    );
}

/** Undefined for a hook, and for a server that cannot be read. */
function referencedServer({ kind, value }: Configured): Referenced | undefined {
  if (kind !== "mcp" || !isObject(value)) return undefined;
  const server = attempt(() => readServer("server", value, { path: "", root: "" }));
  return server instanceof PalmError ? undefined : referenceSecrets(server);
}
