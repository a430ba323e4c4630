import { join } from "node:path";
import { isSafeName, PalmError, type Server, soleVariable } from "@palm/core/internal";
import { shortKey } from "@palm/core/internal/hash";
import { saveLocal } from "@palm/disk/internal";
import { referenceSecrets } from "@palm/guard/internal";
import { type Entry, INLINE_SOURCE, withEntries, withSource } from "@palm/manifest/internal";
import { readServer } from "@palm/targets/internal";
import { wantedKey } from "../build/wanted";
import type { Context, WriteOptions } from "../context";
import { installUsage, targetFlag } from "../hints";
import { checkRequest } from "../input";
import { runPipeline } from "../pipeline";
import type { Report } from "../report";
import { inlineDefinition, inlineNotes } from "../resolve/inline-definition";
import { openScope } from "../scope/scope";
import { startingPoint } from "../scope/targets";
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
}

/** Declares MCP servers in `palm.yaml` itself, and installs them. A secret among their values is never written. */
export async function declareServer(context: Context, request: ServerRequest): Promise<Report> {
  checkRequest(request);
  const scope = openScope(context);
  const cleaned = (request.snippet ? fromSnippet(request, request.snippet) : [fromFlags(request)]).map(
    ([name, definition]) => {
      if (!isSafeName(name) && /[/\\]|^\W*$/.test(name))
        throw installUsage(`A server's name is letters, digits and hyphens, not "${name}".`);
      return referenceSecrets(
        readServer(name, definition, { path: request.snippet?.file ?? "The command line", root: "" }),
      );
    },
  );
  const servers = cleaned.map(({ server }) => server);
  // A hint must work when pasted, and must not repeat typed values. So it names a private copy, free of secrets.
  const copy = JSON.stringify(
    Object.fromEntries(servers.map((server) => [server.name, inlineDefinition(server)])),
  );
  const copyPath = join(scope.state.root, "servers", `${shortKey(copy)}.json`);
  const { name, snippet } = request;
  const typed = snippet ? [...(name ? [name] : []), "--snippet", snippet.file] : servers.flatMap(flagsOf);
  const needsCopy = snippet ? snippet.file === "-" : servers.some(hasLiteralValue);
  const wordsFor = (targets: readonly string[] | undefined): string[] => [
    ...["install", "mcp", ...(needsCopy ? ["--snippet", copyPath] : typed)],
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
      const entries = servers.map((server): Entry => {
        const before = source.entries.find(({ name }) => name === server.name);
        return {
          kind: "mcp",
          name: server.name,
          targets: targets ?? before?.targets,
          disabledFor: before?.disabledFor,
          definition: inlineDefinition(server),
        };
      });
      return {
        manifest: withSource(manifest, withEntries(source, entries)),
        named: new Set(entries.map((entry) => wantedKey(INLINE_SOURCE, entry))),
        notes: [...notes, ...cleaned.flatMap(({ server, variables }) => inlineNotes(server, variables))],
      };
    },
  });
  return report.catch((error: unknown) => {
    if (needsCopy && error instanceof PalmError && error.hint?.includes("--snippet"))
      saveLocal(scope.state, copyPath, copy);
    throw error;
  });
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
