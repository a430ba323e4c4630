import { join } from "node:path";
import {
  asciiName,
  asObject,
  info,
  isObject,
  type JsonObject,
  label,
  type Note,
  PalmError,
  type Server,
  soleVariable,
  warning,
} from "@palm/core/internal";
import { shortKey } from "@palm/core/internal/hash";
import { saveLocal } from "@palm/disk/internal";
import { cleanSettings, createReferences } from "@palm/guard/internal";
import { type Entry, INLINE_SOURCE } from "@palm/manifest";
import { approvalKeys, extraKeys, readServer, serverFilesOf, splitSettings } from "@palm/targets";
import type { Context, WriteOptions } from "../../context";
import { installUsage, withHints } from "../../hints";
import type { Goal } from "../../pipeline/goal";
import { runPipeline } from "../../pipeline/run";
import type { Report } from "../../report";
import { asWritten, inlineDefinition } from "../../resolve/inline-definition";
import { asDeclarable, mergeHarnessKeys, withoutPrivateValues } from "../../resolve/inline-values";
import { checkMarks, checkRequest } from "../../scope/request";
import { inScope, targetsOf } from "../../scope/scope";
import { putting } from "../../workspace/edits";
import { sourceNamed } from "../../workspace/layers";
import { narrowing, startingPoint } from "../../workspace/targets";
import { wantedKey } from "../../workspace/wanted";
import type { Workspace } from "../../workspace/workspace";
import { fromFlags, fromSnippet } from "./typed-server";

/** A server to declare: by its command, by its URL, or by a snippet. */
export interface ServerRequest extends WriteOptions {
  /** With a snippet, picks one of its servers, or names its only one. */
  name?: string;
  command?: string;
  args?: readonly string[];
  /** Each as `NAME=value`. */
  env?: readonly string[];
  url?: string;
  headers?: readonly string[];
  /** `http` unless given. */
  transport?: string;
  /** JSON or TOML as a README shows it, and the name of the file that it came from. */
  snippet?: { text: string; file: string };
  targets?: readonly string[];
  /** The names of the variables, headers and arguments to write as they are, in place of references. */
  literal?: readonly string[];
}

/** Declares MCP servers in `palm.yaml` itself, and installs them. A secret among their values is never written. */
export async function declareServer(context: Context, request: ServerRequest): Promise<Report> {
  const { name, snippet, literal = [] } = checkRequest(request);
  // What was typed may hold a secret, so no hint repeats it until it has been read.
  return inScope(context, {}, (unread) => {
    checkMarks(literal);
    const { wrapper, definitions } = snippet
      ? fromSnippet(request, snippet)
      : { wrapper: "mcpServers", definitions: [fromFlags(request)] };
    const given = definitions.map(([own, definition]) => ({
      ...readGiven(own, definition, request),
      typed: own,
    }));
    const servers = given.map((server) => withoutPrivateValues(unread, server, "strict").server);
    // A hint must work when pasted, and must not repeat typed values. So it names a private copy, which holds
    // no variable, header or argument that became a reference.
    const copies = servers.map((server, index) => [server.name, copyOf(server, given[index] ?? server)]);
    const copy = JSON.stringify({ [wrapper]: Object.fromEntries(copies) });
    const copyPath = join(unread.state.root, "servers", `${shortKey(copy)}.json`);
    const needsCopy = snippet ? snippet.file === "-" : literal.length > 0 || servers.some(hasLiteralValue);
    const typed = snippet ? { name, snippetFile: snippet.file } : fieldsOf(servers[0] as Server);
    const fields = needsCopy ? { snippetFile: copyPath } : typed;
    const { targets, force, yes, allowExec, dryRun, review, expect } = request;
    const options = { literal, targets, force, yes, allowExec, dryRun, review, expect };
    const scope = { ...unread, call: { run: "install mcp", ...fields, ...options } };
    const command = { decide: (workspace: Workspace) => decide(workspace, given, wrapper, request) };
    return withHints(scope, () => runPipeline(scope, command)).catch((error: unknown) => {
      const repeats =
        error instanceof PalmError && (error.next.some(({ run }) => !run) || error.alternatives.length > 0);
      if (needsCopy && repeats) saveLocal(scope.state, copyPath, copy);
      throw error;
    });
  });
}

/** `typed` is its name as it was given. */
type GivenServer = Server & { typed: string };

function decide(workspace: Workspace, given: GivenServer[], wrapper: string, request: ServerRequest): Goal {
  const { scope, manifest } = workspace;
  const { targets, literal = [] } = request;
  const start = startingPoint(workspace, targets);
  // A snippet is a stranger's text, so it neither approves itself nor says whether it is on.
  const refused = [...approvalKeys(scope.adapters), "enabled", "disabled"];
  const entryNamed = (wanted: string): Entry | undefined =>
    sourceNamed(manifest, INLINE_SOURCE)?.entries.find(({ name }) => name === wanted);
  const files = serverFilesOf(targetsOf(scope, start.narrowed ?? start.targets));
  const declared = given.map(({ typed, ...read }) => {
    const isTaken =
      entryNamed(read.name) || files.every(({ format }) => format.names?.test(read.name) ?? true);
    const original = { ...read, name: isTaken ? read.name : asciiName(read.name) };
    const before = entryNamed(original.name);
    const narrowed = narrowing(start, before);
    const options = { targets: narrowed ?? start.targets, wrapper, refused };
    const { server, notes } = asDeclarable(scope, original, options);
    const oldKeys = before?.definition?.harnessKeys as Server["harnessKeys"];
    const definition = inlineDefinition({
      ...server,
      harnessKeys: mergeHarnessKeys(oldKeys, server.harnessKeys),
    });
    const { name, literal: marks = [] } = server;
    const { disabledFor } = before ?? {};
    const entry: Entry = { kind: "mcp", name, targets: narrowed, disabledFor, definition };
    const renamed = info("renamed", `Installed "${typed}" under a name that every target takes.`, {
      entity: label(entry),
    });
    return { entry, marks, notes: name === typed ? notes : [renamed, ...notes] };
  });
  const twin = declared.find(
    ({ entry }, index) => declared.findIndex((other) => other.entry.name === entry.name) < index,
  );
  if (twin)
    throw installUsage(`Two of the snippet's servers would both be ${label(twin.entry)}. Rename one there.`);
  const unused = literal.filter((mark) => !declared.some(({ marks }) => marks.includes(mark)));
  const entries = declared.map(({ entry }) => entry);
  return {
    edits: [...start.edits, putting(workspace, INLINE_SOURCE, entries)],
    mode: { name: "add", named: new Set(entries.map((entry) => wantedKey(INLINE_SOURCE, entry))) },
    notes: [...start.notes, ...declared.flatMap(({ notes }) => notes), ...unusedMarkNotes(unused)],
  };
}

function readGiven(name: string, definition: JsonObject, { snippet, literal = [] }: ServerRequest): Server {
  if (!/[\p{L}\d]/u.test(name))
    throw installUsage(`A server's name needs a letter or a digit, and "${name}" has none.`);
  const server = readServer(name, definition, { path: snippet?.file ?? "The command line", root: "" });
  return asWritten({ ...server, literal: [...literal] }, definition);
}

/** The further keys have no harness yet, so a secret among them gets a neutral reference. */
function copyOf(cleaned: Server, given: Server): JsonObject {
  const { referUnmarked } = createReferences(given);
  const refer = (words: string[], value: string): string => referUnmarked([given.name, ...words], value);
  const keys = cleanSettings(splitSettings(extraKeys(given)).rest, {
    refer,
    strictness: "strict",
  }) as JsonObject;
  const definition = inlineDefinition({ ...cleaned, literal: undefined });
  return {
    ...keys,
    ...definition,
    ...(isObject(keys.oauth) && { oauth: { ...keys.oauth, ...asObject(definition.oauth) } }),
  };
}

function unusedMarkNotes(marks: readonly string[]): Note[] {
  const message = `--literal ${marks.join(", ")} names no value that would be a reference.`;
  return marks.length > 0 ? [warning("secret", message)] : [];
}

function hasLiteralValue({ env, headers }: Server): boolean {
  return Object.values({ ...env, ...headers }).some((value) => !soleVariable(value.replace(/^Bearer /, "")));
}

/** The request that declares a server again. */
function fieldsOf({ name, transport, command, args, env, url, headers }: Server): ServerRequest {
  const pairs = (map: Record<string, string>): string[] => Object.entries(map).map((pair) => pair.join("="));
  const unusual = transport === "sse" ? transport : undefined;
  return { name, command, args, url, transport: unusual, env: pairs(env), headers: pairs(headers) };
}
