import {
  asObject,
  defined,
  info,
  type Json,
  label,
  type NextCommand,
  type Note,
  omit,
  PalmError,
  type Server,
  someOf,
  unique,
  warning,
} from "@palm/core/internal";
import { isMarked } from "@palm/guard/internal";
import { type Entry, MANIFEST_FILE } from "@palm/manifest";
import type { Context } from "../../context";
import { type RegistryEntry, statusText } from "../../registry/entry";
import { inputsOf } from "../../registry/fields";
import { type Filled, fill } from "../../registry/fill";
import { type Given, givenIn, nothingGiven } from "../../registry/given";
import { launchesOf, type RegistryLaunch } from "../../registry/launches";
import { serverNameFor, spellRelease } from "../../registry/name";
import { publicMarks } from "../../registry/public-values";
import { inlineDefinition, readDeclared } from "../../resolve/inline-definition";
import { referenceNotes, withoutPrivateValues } from "../../resolve/inline-values";
import type { Scope } from "../../scope/scope";

/** A registry entry on its way into `palm.yaml`. */
export interface Draft {
  name: string;
  release: RegistryEntry;
  launch: RegistryLaunch;
  given: Given;
  literal: readonly string[];
  /** The entry that it follows. Whatever that has besides a command or an address stays. */
  before?: Entry;
}

export interface Defined {
  entry: Entry;
  url?: string;
  notes: Note[];
  /** The command that makes this entry without a question. Like the entry, it has no secret. */
  command: NextCommand;
  /** Set where a required argument has no value. `command` then has a reference for each. */
  failure?: PalmError;
}

/** Asks for a required input, at most once in a command, since a plan may be made again. */
export type AskInput = NonNullable<Context["askInput"]>;

export function createAskInput(context: Context): AskInput {
  const answers = new Map<string, string | undefined>();
  return async (server, input) => {
    const id = `${server} ${input.key}`;
    if (!answers.has(id)) answers.set(id, await context.askInput?.(server, input));
    return answers.get(id);
  };
}

export function assertNotDeleted(release: RegistryEntry): void {
  if (release.status === "deleted") throw new PalmError("E_NOT_FOUND", statusText(release) ?? "");
}

export async function define(scope: Scope, draft: Draft, ask: AskInput): Promise<Defined> {
  const { name, release, launch, literal, before } = draft;
  const given = { ...draft.given, inputs: new Map(draft.given.inputs) };
  for (const { input } of fill(launch, given, name, literal).open) {
    const { isRequired: _, isSecret: __, ...question } = input;
    const answer = await ask(release.name, question);
    if (answer) given.inputs.set(input.key, [answer]);
  }
  const result = fill(launch, given, name, literal);
  const raw = readDeclared(name, { ...result.definition, literal: [...literal] }, MANIFEST_FILE).entity;
  // The publisher has said which inputs are secrets, so any other stays unless it looks like one.
  const { server, notes } = withoutPrivateValues(
    scope,
    { ...raw, literal: [...literal, ...publicMarks(launch, raw)] },
    "likely",
  );
  const secrets = launch.fields.flatMap((field) =>
    inputsOf(field).flatMap(({ key, isSecret }) => (isSecret ? [key, field.name ?? key] : [])),
  );
  const marks = unique([...(server.literal ?? []), ...literal.filter((mark) => isMarked(secrets, mark))]);
  const further = omit(before?.definition ?? {}, [...LAUNCH_KEYS, "registry", "literal"]);
  const definition = defined<Json>({
    registry: spellRelease(release),
    ...inlineDefinition({ ...server, literal: marks }),
    ...further,
  });
  const entry: Entry = { ...before, kind: "mcp", name, definition };
  const entity = label(entry);
  const command = commandFor({ ...draft, literal: literal.filter((mark) => marks.includes(mark)) }, server);
  return {
    entry,
    url: server.url,
    notes: [...referenceNotes(result.replaced, entity), ...notes, ...entryNotes(draft, result, entity)],
    command,
    failure: missingArguments(release, result, command),
  };
}

const LAUNCH_KEYS = ["command", "args", "env", "url", "type", "headers"];

function commandFor({ name, release, launch, literal, before }: Draft, server: Server): NextCommand {
  const { inputs, env, headers, args } = givenIn(launch, server) ?? nothingGiven();
  const usual = before ? {} : fill(launch, nothingGiven(), name).definition;
  const pairs = (map: Record<string, string>, implied: Json | undefined): string[] =>
    Object.entries(map).flatMap(([key, value]) =>
      asObject(implied)[key] === value ? [] : `${key}=${value}`,
    );
  const request = {
    run: "install mcp",
    name: spellRelease(release),
    as: name === serverNameFor(release.name) ? undefined : name,
    transport: launch.type === launchesOf(release)[0].type ? undefined : launch.type,
    args: [...[...inputs].flatMap(([key, values]) => values.map((value) => `${key}=${value}`)), ...args],
    env: pairs(env, usual.env),
    headers: pairs(headers, usual.headers),
    literal,
  };
  return request;
}

/** A variable or a header can wait for its value in the environment. In an argument or an address, that is seldom meant. */
function missingArguments(
  release: RegistryEntry,
  { open }: Filled,
  next: NextCommand,
): PalmError | undefined {
  const missing = open.filter(({ field, variable }) => variable && !["env", "header"].includes(field.place));
  if (missing.length === 0) return undefined;
  const lines = missing.map(({ input: { key, description, choices } }) =>
    [`  ${key}`, description, choices && `one of ${someOf(choices)}`].filter(Boolean).join(": "),
  );
  const advice = "Put each value in the place of its ${…}, or leave that to take it from the environment:";
  const message = [`${release.name} needs a value for:`, ...lines, advice].join("\n");
  return new PalmError("E_NON_INTERACTIVE", message, { next });
}

function entryNotes(
  { release, launch, given, before }: Draft,
  { unset, secrets }: Filled,
  entity: string,
): Note[] {
  const keys = new Set(launch.fields.flatMap(inputsOf).map(({ key }) => key));
  const lost = [...given.inputs.keys()].filter((key) => !keys.has(key));
  const status = statusText(release);
  const known = JSON.stringify(before?.definition ?? {});
  const explained = secrets.flatMap(({ variable, field, input: { description } }) => {
    const header = field.place === "header" && field.parts.length === 1 && `the whole ${field.name} header`;
    const meaning = [header, description && `"${description}"`].filter(Boolean).join(": ");
    return meaning && !known.includes(`{${variable}}`) ? `${variable} is for ${meaning}` : [];
  });
  const notes = [
    explained.length > 0 && info("secret", explained.join("\n")),
    status && warning("deprecated", status),
    launch.start?.hasChecksum &&
      warning(
        "unsupported",
        `Its entry has a checksum, which ${launch.start.runner.command} does not verify.`,
      ),
    lost.length > 0 && warning("left-out", `${release.version} no longer takes ${someOf(lost)}.`),
    !before &&
      unset.length > 0 &&
      info(
        "left-out",
        `Optional, and not set: ${someOf(unset.map(({ key }) => key))}. --arg <name>=<value> sets one.`,
      ),
  ];
  return notes.flatMap((note) => (note ? { ...note, entity } : []));
}
