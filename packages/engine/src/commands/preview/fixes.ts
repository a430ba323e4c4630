import {
  type Entity,
  type EntityKind,
  type Handler,
  type Hook,
  LISTS_FIELDS,
  type Note,
  type NoteCode,
  type ScopeName,
  type Server,
} from "@palm/core/internal";
import { render, type Target } from "@palm/targets";

/** What an author can do about a finding. */
interface Advice {
  fix: string;
  harnessLimit?: true;
}

/** The conversion that a note came from. */
export interface NoteOrigin {
  entity: Entity;
  target: Target;
  scope: ScopeName;
  bridgeHooks?: boolean;
}

export const RESOLVE_FIX = "Name the file by a literal path inside the plugin or skill, and commit it.";

const LIMIT: Advice = {
  fix: "If that harness does not matter, leave it out of --target.",
  harnessLimit: true,
};
const TAKE_KEY_OUT = "Take the key out, if you can do without it.";

/** Gives no fix where none would remove the finding. */
type Fix = string | ((note: Note, conversion: NoteOrigin) => string | undefined);

/** By the kind and the code, or else by the code alone. A note that is not here is a limit of its harness. */
const FIXES: Partial<Record<NoteCode | `${EntityKind} ${NoteCode}`, Fix>> = {
  "dropped-field": TAKE_KEY_OUT,
  "agent dropped-field": (note) =>
    LISTS_FIELDS in note ? TAKE_KEY_OUT : "Take those tools off the list, if the agent can do without them.",
  "hook dropped-field": (note) => (LISTS_FIELDS in note ? TAKE_KEY_OUT : "Give the timeout as a number."),
  "mcp dropped-field": ({ fields }) =>
    fields?.length ? TAKE_KEY_OUT : "Write the variable without a default, or the value without a variable.",
  "hook skipped-target": hookFix,
  "mcp skipped-target": serverFix,
  widened: "Allow as much in the source, if that is safe, or else leave that harness out of --target.",
  "mcp widened": "Limit the tools by an argument of the server, in place of the filter.",
  "instruction activation": "Make the rule always on, or make it a skill.",
  "hook activation": "Match only what the harness has, and filter in the script.",
  "skill unsupported": ({ fields }) =>
    fields ? UNEXPANDED_FIXES[fields[0] ?? ""] : "Give it a name of lower-case letters, digits and hyphens.",
  "instruction unsupported": "Reword the rule, without the words that are quoted.",
  "block-size": "Shorten it, or split it into several rules.",
  repaired: "Make that change in the source, so that it also works without palm.",
  "hidden-unicode": "Take the character out.",
  unresolved: RESOLVE_FIX,
};

const UNEXPANDED_FIXES: Record<string, string> = {
  $ARGUMENTS: 'Write "what the user asked for" in place of $ARGUMENTS.',
  "!{": "Tell the model to run the command or read the file, in place of !{…} and @{…}.",
};

/** A fix that removes the finding once it is followed. */
export function adviceFor(note: Note, conversion: NoteOrigin): Advice {
  if (note.fix) return { fix: note.fix };
  if (note.level === "info") return { fix: "None is needed." };
  const known = FIXES[`${conversion.entity.kind} ${note.code}`] ?? FIXES[note.code];
  const fix = typeof known === "function" ? known(note, conversion) : known;
  return fix ? { fix } : LIMIT;
}

/** Changes that an author can make to a server, each with a server that has had it. */
const SERVER_CHANGES: readonly [fix: string, change: (server: Server) => Partial<Server>][] = [
  ["Serve it over streamable HTTP, in place of SSE.", ({ url }) => (url ? { transport: "http" } : {})],
  [
    "Write the URL without a variable, and send any secret in a header.",
    ({ url }) => (url ? { url: "https://example.com/mcp" } : {}),
  ],
  ["Give the server a name of lower-case letters and digits.", () => ({ name: "server" })],
];

/** The same for a hook's handler. */
const HANDLER_CHANGES: readonly [fix: string, change: Partial<Handler>][] = [
  ['Test the condition in the script, in place of "if".', { if: undefined }],
  ["Take the matcher out, and filter in the script.", { matcher: undefined, if: undefined }],
  [
    "Make it a hook of type command, for a POSIX shell.",
    { type: "command", command: "true", call: undefined },
  ],
];

function serverFix(_: Note, { entity, ...setting }: NoteOrigin): string | undefined {
  if (entity.kind !== "mcp") return undefined;
  return SERVER_CHANGES.find(([, change]) => isTaken({ ...entity, ...change(entity) }, setting))?.[0];
}

/** The note's fields name the handler's event or condition. It has none where the harness has no hooks. */
function hookFix({ fields }: Note, { entity, ...setting }: NoteOrigin): string | undefined {
  if (entity.kind !== "hook" || !fields) return undefined;
  const isMeant = (handler: Handler): boolean =>
    [handler.event, handler.if].some((word) => word && fields.includes(word));
  const changed = (change: Partial<Handler>): Hook => ({
    ...entity,
    variants: entity.variants.map((variant) => ({
      ...variant,
      handlers: variant.handlers.filter(isMeant).map((handler) => ({ ...handler, ...change })),
    })),
  });
  return HANDLER_CHANGES.find(([, change]) => isTaken(changed(change), setting))?.[0];
}

/** A harness skips things for many reasons, so a change is tried before it is advised. */
function isTaken(entity: Entity, { target, ...options }: Omit<NoteOrigin, "entity">): boolean {
  return !render(entity, { ...options, targets: [target] }).notes.some(
    ({ code }) => code === "skipped-target",
  );
}
