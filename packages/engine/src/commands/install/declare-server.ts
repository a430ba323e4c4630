import { join } from "node:path";
import {
  isSafeName,
  type JsonObject,
  type Note,
  PalmError,
  type Server,
  soleVariable,
  warning,
} from "@palm/core/internal";
import { shortKey } from "@palm/core/internal/hash";
import { saveLocal } from "@palm/disk/internal";
import { cleanSettings, createReferences } from "@palm/guard/internal";
import { type Entry, INLINE_SOURCE, withEntries, withSource } from "@palm/manifest";
import { approvalKeys, extraKeys, readServer } from "@palm/targets";
import type { Context, WriteOptions } from "../../context";
import { installUsage, literalFlags, targetFlag } from "../../hints";
import { checkRequest } from "../../input";
import { runPipeline } from "../../pipeline/run";
import type { Report } from "../../report";
import { asWritten, inlineDefinition } from "../../resolve/inline-definition";
import { mergeHarnessKeys, withDistributedKeys, withoutPrivateValues } from "../../resolve/inline-values";
import { openScope } from "../../scope/scope";
import { startingPoint } from "../../workspace/targets";
import { wantedKey } from "../../workspace/wanted";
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
  /** JSON as a README shows it, and the name of the file that it came from. */
  snippet?: { text: string; file: string };
  targets?: readonly string[];
  /** The names of the variables, headers and arguments to write as they are, in place of references. */
  literal?: readonly string[];
}

/** Declares MCP servers in `palm.yaml` itself, and installs them. A secret among their values is never written. */
export async function declareServer(context: Context, request: ServerRequest): Promise<Report> {
  checkRequest(request);
  const scope = openScope(context);
  const { name, snippet, literal = [] } = request;
  const marks = literalFlags(literal);
  const { wrapper, definitions } = snippet
    ? fromSnippet(request, snippet)
    : { wrapper: "mcpServers", definitions: [fromFlags(request)] };
  const given = definitions.map(([own, definition]) => readGiven(own, definition, request));
  const servers = given.map((server) => withoutPrivateValues(scope, server, "strict").server);
  // A hint must work when pasted, and must not repeat typed values. So it names a private copy, which holds
  // no variable, header or argument that became a reference.
  const copy = JSON.stringify({
    [wrapper]: Object.fromEntries(
      servers.map((server, index) => [server.name, copyOf(server, given[index] ?? server)]),
    ),
  });
  const copyPath = join(scope.state.root, "servers", `${shortKey(copy)}.json`);
  const typed = snippet ? [...(name ? [name] : []), "--snippet", snippet.file] : servers.flatMap(flagsOf);
  const needsCopy = snippet ? snippet.file === "-" : literal.length > 0 || servers.some(hasLiteralValue);
  const wordsFor = (targets: readonly string[] | undefined): string[] => [
    ...["install", "mcp", ...(needsCopy ? ["--snippet", copyPath] : typed)],
    ...marks,
    ...targetFlag(targets),
  ];
  const report = runPipeline(scope, {
    ...request,
    words: wordsFor(request.targets),
    decide(workspace) {
      const { manifest, targets, notes } = startingPoint(workspace, request.targets, wordsFor);
      const source = manifest.sources.find(({ name }) => name === INLINE_SOURCE) ?? {
        name: INLINE_SOURCE,
        entries: [],
      };
      // A snippet is a stranger's text, so it neither approves itself nor says whether it is on.
      const refused = [...approvalKeys(scope.adapters), "enabled", "disabled"];
      const declared = given.map((original) => {
        const before = source.entries.find(({ name }) => name === original.name);
        const narrowed = targets ?? before?.targets;
        const keyed = withDistributedKeys(scope, original, {
          targets: narrowed ?? manifest.targets,
          wrapper,
          refused,
        });
        const { server, notes: own } = withoutPrivateValues(scope, keyed.server, "strict");
        const earlier = before?.definition?.harnessKeys as Server["harnessKeys"];
        const entry: Entry = {
          kind: "mcp",
          name: server.name,
          targets: narrowed,
          disabledFor: before?.disabledFor,
          definition: inlineDefinition({
            ...server,
            harnessKeys: mergeHarnessKeys(earlier, server.harnessKeys),
          }),
        };
        return { entry, marks: server.literal ?? [], notes: [...keyed.notes, ...own] };
      });
      const unused = literal.filter((mark) => !declared.some((item) => item.marks.includes(mark)));
      const entries = declared.map(({ entry }) => entry);
      return {
        manifest: withSource(manifest, withEntries(source, entries)),
        named: new Set(entries.map((entry) => wantedKey(INLINE_SOURCE, entry))),
        notes: [...notes, ...declared.flatMap((item) => item.notes), ...unusedMarkNotes(unused)],
      };
    },
  });
  return report.catch((error: unknown) => {
    if (needsCopy && error instanceof PalmError && error.hint?.includes("--snippet"))
      saveLocal(scope.state, copyPath, copy);
    throw error;
  });
}

function readGiven(name: string, definition: JsonObject, { snippet, literal = [] }: ServerRequest): Server {
  if (!isSafeName(name) && /[/\\]|^\W*$/.test(name))
    throw installUsage(`A server's name is letters, digits and hyphens, not "${name}".`);
  const server = readServer(name, definition, { path: snippet?.file ?? "The command line", root: "" });
  return asWritten({ ...server, literal: [...literal] }, definition);
}

/** The further keys have no harness yet, so a secret among them gets a neutral reference. */
function copyOf(cleaned: Server, given: Server): JsonObject {
  const { referUnmarked } = createReferences(given);
  const refer = (words: string[], value: string): string => referUnmarked([given.name, ...words], value);
  const keys = cleanSettings(extraKeys(given), { refer, strictness: "strict" }) as JsonObject;
  return { ...keys, ...inlineDefinition({ ...cleaned, literal: undefined }) };
}

function unusedMarkNotes(marks: readonly string[]): Note[] {
  const message = `--literal ${marks.join(", ")} names no value that would be a reference.`;
  return marks.length > 0 ? [warning("secret", message)] : [];
}

function hasLiteralValue({ env, headers }: Server): boolean {
  return Object.values({ ...env, ...headers }).some((value) => !soleVariable(value.replace(/^Bearer /, "")));
}

/** The flags that declare a server again. */
function flagsOf({ name, transport, command, args, env, url, headers }: Server): string[] {
  const pairsOf = (flag: string, map: Record<string, string>): string[] =>
    Object.entries(map).flatMap(([key, value]) => [flag, `${key}=${value}`]);
  const place = command ? ["--command", command, ...args.map((arg) => `--arg=${arg}`)] : ["--url", url ?? ""];
  return [
    name,
    ...place,
    ...(transport === "sse" ? ["--transport", transport] : []),
    ...pairsOf("--env", env),
    ...pairsOf("--header", headers),
  ];
}
