import {
  asciiName,
  attempt,
  cached,
  defined,
  helpFor,
  isSafeName,
  label,
  type NextCommand,
  type Note,
  PalmError,
  parentOf,
  pickBy,
  quietly,
  type Server,
  settled,
  someOf,
  unique,
} from "@palm/core/internal";
import { isMarked } from "@palm/guard/internal";
import { type Entry, INLINE_SOURCE } from "@palm/manifest";
import type { Context, WriteOptions } from "../../context";
import { AGAIN, installUsage, withHints } from "../../hints";
import type { Goal } from "../../pipeline/goal";
import { runPipeline } from "../../pipeline/run";
import { fetchEntry, type RegistryEntry } from "../../registry/entry";
import { inputsOf } from "../../registry/fields";
import { fill } from "../../registry/fill";
import { type Given, givenByFlags, nothingGiven, overlaid } from "../../registry/given";
import { launchesOf, type RegistryLaunch } from "../../registry/launches";
import { parseRelease, type Release, releaseOf, serverNameFor } from "../../registry/name";
import { RUNNERS } from "../../registry/runners";
import type { Report } from "../../report";
import { withoutPrivateValues } from "../../resolve/inline-values";
import { serverBreach } from "../../resolve/policy";
import { checkMarks, checkRequest } from "../../scope/request";
import { inScope, type Scope } from "../../scope/scope";
import { putting } from "../../workspace/edits";
import { sourceNamed } from "../../workspace/layers";
import { narrowing, startingPoint } from "../../workspace/targets";
import { wantedKey } from "../../workspace/wanted";
import type { Workspace } from "../../workspace/workspace";
import { pairs } from "../install/typed-server";
import { anewError, carriedOver, serverOf, typeOf } from "./carry-over";
import { assertNotDeleted, createAskInput, type Draft, define } from "./define";

/** A server to take from the MCP registry. */
export interface RegistryRequest extends WriteOptions {
  /** As `io.example/notes`, for its latest version, or `io.example/notes@1.2.0`. */
  name: string;
  /** What it is installed as. The end of its name unless given. */
  as?: string;
  /** Which of its forms: `stdio`, `npm`, `pypi`, `oci`, `nuget`, `http` or `sse`. Its first package unless given. */
  transport?: string;
  /** Each as `key=value` for one of its inputs, or as the server takes it. */
  args?: readonly string[];
  /** Each as `NAME=value`. */
  env?: readonly string[];
  headers?: readonly string[];
  targets?: readonly string[];
  /** The names of the inputs to write as they are, in place of references. */
  literal?: readonly string[];
}

const FORMS = ["stdio", ...Object.keys(RUNNERS), "http", "sse"];

/** Declares a server from the MCP registry in `palm.yaml`, at an exact version, and installs it. */
export async function installRegistryServer(context: Context, request: RegistryRequest): Promise<Report> {
  const {
    name,
    as,
    transport,
    targets,
    args = [],
    env = [],
    headers = [],
    literal,
  } = checkRequest(request, "name");
  const { force, yes, allowExec, dryRun, review, expect } = request;
  const options = { targets, force, yes, allowExec, dryRun, review, expect };
  return inScope(context, {}, async (unread) => {
    const wanted = parseRelease(name);
    if (!wanted)
      throw installUsage(
        "A server in the MCP registry is named as io.example/notes, or io.example/notes@1.2.0.",
      );
    if (as !== undefined && !isSafeName(as))
      throw installUsage("--as takes letters, digits, dots, hyphens and underscores.");
    if (transport !== undefined && !FORMS.includes(transport))
      throw installUsage(`For a server in the MCP registry, --transport is one of: ${FORMS.join(", ")}.`);
    checkMarks(literal);
    const typed = { args: [...args], env: pairs(env, "--env"), headers: pairs(headers, "--header") };
    // What was typed may hold a secret, so no hint repeats it until the entry has told which values are secrets.
    const call = { run: "install mcp", name, as, transport, ...options };
    const scope = { ...unread, call };
    const isRepeatable = args.length + env.length + headers.length === 0;
    const unrepeated = (error: unknown): never => {
      const lacksHint = error instanceof PalmError && error.hint === undefined && error.next.length === 0;
      if (!lacksHint || (isRepeatable && error.code === "E_NETWORK")) throw error;
      const search = { run: "search", names: [serverNameFor(wanted.name)] };
      const way = error.code === "E_NOT_FOUND" ? { next: search } : helpFor("install");
      throw new PalmError(error.code, error.message, { ...way, cause: error });
    };

    const releases = new Map<string, Promise<RegistryEntry>>();
    const fetchOnce = (one: Release): Promise<RegistryEntry> =>
      cached(releases, one.version, () => fetchEntry(context, one));
    const ask = createAskInput(context);
    const decide = async (workspace: Workspace, release: RegistryEntry): Promise<Goal> => {
      const { notes, ...draft } = await draftOf(workspace, release, { ...request, typed }, fetchOnce);
      const { entry, command, failure, ...more } = await define(scope, draft, ask);
      Object.assign(call, command, defined({ as, transport }));
      assertNameIsFree(workspace, draft, force);
      if (failure) throw new PalmError(failure.code, failure.message, { next: AGAIN });
      const start = startingPoint(workspace, targets);
      const added = { ...entry, enabled: undefined, targets: narrowing(start, draft.before) };
      return {
        edits: [...start.edits, putting(workspace, INLINE_SOURCE, [added])],
        mode: { name: "add", named: new Set([wantedKey(INLINE_SOURCE, added)]) },
        notes: [...start.notes, ...notes, ...more.notes],
      };
    };
    return withHints(scope, async () => {
      const release = await fetchOnce(wanted).catch(unrepeated);
      releases.set(release.version, Promise.resolve(release));
      return runPipeline(scope, { decide: (workspace) => decide(workspace, release).catch(unrepeated) });
    });
  });
}

type Typed = Pick<Server, "args" | "env" | "headers">;

function ownServers({ layers }: Workspace): Entry[] {
  return sourceNamed(layers.at(-1)?.manifest, INLINE_SOURCE)?.entries ?? [];
}

/** A server that is installed already keeps its name, its form and its inputs, but for what is typed now. */
async function draftOf(
  workspace: Workspace,
  release: RegistryEntry,
  { as, transport, typed, literal: marks = [], force }: RegistryRequest & { typed: Typed },
  fetch: (release: Release) => Promise<RegistryEntry>,
): Promise<Draft & { notes: Note[] }> {
  assertNotDeleted(release);
  const same = ownServers(workspace).filter((entry) => releaseOf(entry)?.name === release.name);
  const usual = serverNameFor(release.name);
  const name = as ?? (same.length === 1 ? same[0]?.name : undefined) ?? usual;
  const before = same.find((entry) => entry.name === name);
  const server = before && serverOf(before);

  const asked = transport ?? (Object.keys(typed.headers).length > 0 ? "remote" : undefined);
  const installed = releaseOf(before);
  const keepsForm =
    server && (!asked || [typeOf(server), server.command ? "stdio" : "remote"].includes(asked));
  const old = installed && keepsForm ? await settled(fetch(installed), ["E_NOT_FOUND"]) : undefined;
  const carried =
    before && old && attempt(() => carriedOver(before, old instanceof PalmError ? undefined : old, release));
  if (carried instanceof PalmError && !force) throw anewError(carried, release, name);
  const { launch, given: kept } =
    carried && !(carried instanceof PalmError)
      ? carried
      : { launch: allowedAmong(workspace, launchesOf(release, asked), name), given: nothingGiven() };
  const { given, notes } = readTyped(workspace.scope, { name, launch, literal: marks }, typed);
  // A mark was given for the old value, and says nothing of a new one.
  const retyped = [...given.inputs.keys(), ...Object.keys({ ...given.env, ...given.headers }), ...given.args];
  const isRetyped = (mark: string): boolean =>
    isMarked([...retyped, ...retyped.map((key) => `${name} ${key}`)], mark);
  const literal = unique([...(server?.literal ?? []).filter((mark) => !isRetyped(mark)), ...marks]);
  return { name, release, launch, given: overlaid(launch, kept, given), literal, before, notes };
}

/** Where the policy refuses every address, the pipeline says so. */
function allowedAmong(
  workspace: Workspace,
  launches: readonly [RegistryLaunch, ...RegistryLaunch[]],
  name: string,
): RegistryLaunch {
  const isAllowed = (launch: RegistryLaunch): boolean =>
    launch.start !== undefined ||
    !serverBreach(workspace, String(quietly(() => fill(launch, nothingGiven(), name).definition.url)));
  return launches.find(isAllowed) ?? launches[0];
}

/** The entry says nothing of a variable or header that it lacks, so that is held to the rule for typed servers. */
function readTyped(
  scope: Scope,
  { name, launch, literal }: Pick<Draft, "name" | "launch" | "literal">,
  typed: Typed,
): { given: Given; notes: Note[] } {
  const given = givenByFlags(launch, typed);
  const stray = launch.start ? Object.keys(given.headers) : [...Object.keys(given.env), ...given.args];
  if (stray.length > 0) {
    const keys = launch.fields.flatMap(inputsOf).map(({ key }) => key);
    const remote = `A remote server takes --header, and --arg <name>=<value> for its inputs: ${someOf(keys) || "it has none"}.`;
    throw installUsage(launch.start ? "--header goes with a remote server, and this is a package." : remote);
  }
  const { definition } = fill(launch, given, name, literal);
  const whole = serverOf({ kind: "mcp", name, definition: { ...definition, literal: [...literal] } });
  const isUnknown = (_: string, key: string): boolean => !launch.fields.some((field) => field.name === key);
  const unknown = { env: pickBy(whole.env, isUnknown), headers: pickBy(whole.headers, isUnknown) };
  const { server, notes } = withoutPrivateValues(
    scope,
    { ...whole, args: [], url: undefined, ...unknown },
    "strict",
  );
  const [env, headers] = [
    { ...given.env, ...server.env },
    { ...given.headers, ...server.headers },
  ];
  return { given: { ...given, env, headers }, notes };
}

/** The user did not type the name, so they may not know that it is taken. */
function assertNameIsFree(workspace: Workspace, { name, release, before }: Draft, force = false): void {
  if (before || force || !ownServers(workspace).some((entry) => entry.name === name)) return;
  const publisher = parentOf(release.name).split(".").at(-1);
  const next: NextCommand = { keepsAnswers: true, as: asciiName(`${publisher}-${name}`) };
  const message = `${label({ kind: "mcp", name })} is another server already. --force replaces it. To have both:`;
  throw new PalmError("E_CONFLICT", message, { next });
}
