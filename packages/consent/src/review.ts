import {
  asText,
  canonicalJson,
  type Entity,
  type EntityFile,
  groupBy,
  type Invocation,
  own,
  partsOf,
  shellWord,
  soleVariable,
} from "@palm/core/internal";
import { HARNESS_KEYS, invocationOf, REMOTE, type RenderedCommand, runsCode, sentBy } from "@palm/targets";
import type { ProgramId } from "./allow";
import { FOLDER_VARIABLES } from "./closure/copies";
import type { Program } from "./program";

/** What a user sees of one program before they answer. */
export interface ProgramReview extends ProgramId {
  /** The hash that they trusted before, if this is a new version. */
  trusted?: string;
  /** Undefined for a folder. */
  commit?: { id: string; tag?: string; date: string };
  commands: ReviewedCommand[];
  /** The files that hold it, by target. */
  targets: { target: string; paths: string[] }[];
  skipped: string[];
  /** The files of palm's own through which some targets run it. */
  bridges: string[];
  files: (EntityFile & { hash: string })[];
  /** Where its files are, and whether they are copies. */
  folder?: { path: string; isCopy: boolean };
  /** The files that its scripts read, each with the script that does. */
  reads: { path: string; by: string }[];
  isWholePlugin: boolean;
  /** For a trusted program that only gains files: their paths, and any command that the earlier yes did not cover. */
  added?: { files: string[]; commands: ReviewedCommand[] };
}

/** One thing that a program runs. */
export interface ReviewedCommand {
  /** When it runs: an event and matcher, `stdio`, or `inline`. */
  trigger: string;
  /** As the hash covers it, before palm spells it for a harness. */
  written: string;
  /** As each target will run it. With no target here, as the source wrote it. */
  forms: { target?: string; command: string }[];
  /** The dialect, when no target here gets this one. A target that is added later will. */
  unusedVariant?: string;
  /** The PowerShell line that its author wrote to run in its place on Windows. */
  onWindows?: string;
  /** Names, each marked when its value is written out, or comes from other variables. */
  env?: string[];
  cwd?: string;
  /** A package that it fetches by no exact version. */
  unpinned?: string;
}

/** A run's programs, with what else in it is worth a line beside them. */
export interface Review {
  programs: ProgramReview[];
  promptHooks: string[];
  remoteServers: string[];
}

/** What a program runs, as each target will spell it. @beta */
export function reviewCommands(
  entity: Entity,
  program: Program,
  runs: readonly RenderedCommand[],
): ReviewedCommand[] {
  const variants = entity.kind === "hook" ? entity.variants : [];
  const formats = new Map(
    variants.flatMap(({ format, handlers }) => handlers.map((handler) => [handler, format])),
  );
  const byInvocation = groupBy(runs, ({ of }) =>
    "kind" in of ? "" : canonicalJson(invocationOf(of, formats.get(of) ?? "")),
  );
  const runsOf = (invocation: Invocation): readonly RenderedCommand[] =>
    byInvocation.get(entity.kind === "mcp" ? "" : canonicalJson(invocation)) ?? [];

  return program.invocations.map((invocation) => {
    const { type, event, matcher, command = "", args, env, cwd, call, variant } = invocation;
    if (type === REMOTE) return sameEverywhere(REMOTE, requestText(invocation));
    if (type === HARNESS_KEYS) return sameEverywhere(`keys for ${variant}`, canonicalJson(call));
    const written =
      type === "stdio" || args
        ? [command, ...(args ?? [])].map(shellWord).join(" ")
        : command || asText(call?.powershell) || canonicalJson(call);
    const forms = runsOf(invocation).map((run) => ({ target: run.target, command: run.command }));
    const names = Object.entries(env ?? {})
      .filter(([name, value]) => own(FOLDER_VARIABLES, name) !== value)
      .map(([name, value]) => {
        // A setting is no secret, and is what the user is asked about when it changes.
        if (name.startsWith("CLAUDE_PLUGIN_OPTION_")) return `${name}=${shellWord(value)}`;
        const variables = partsOf(value).flatMap((part) => (part.type === "variable" ? part.name : []));
        if (variables.some((variable) => variable !== name))
          return `${name} (from ${variables.join(" and ")})`;
        return soleVariable(value) ? name : `${name} (literal)`;
      });
    return {
      trigger: [event, matcher, invocation.if && `if ${invocation.if}`, type !== "command" && type]
        .filter(Boolean)
        .join(" "),
      written,
      onWindows: command ? asText(call?.powershell) : undefined,
      forms: forms.length > 0 ? forms : [{ command: written }],
      unusedVariant: forms.length === 0 && entity.kind === "hook" ? variant : undefined,
      env: type === "stdio" || env ? names : undefined,
      cwd,
      unpinned: unpinnedIn(written),
    };
  });
}

function sameEverywhere(trigger: string, written: string): ReviewedCommand {
  return { trigger, written, forms: [{ command: written }] };
}

/** Says which variables go to which host. The whole address follows, since a variable may be part of it. */
function requestText(request: Invocation): string {
  const url = String(request.call?.url);
  const host = URL.canParse(url) ? new URL(url).host : "";
  const what = sentBy(request).join(", ") || "the headers that its command prints";
  return `sends ${what} to ${host && !host.includes("$") ? `${host}, at ${url}` : url}`;
}

/** A hook's handlers that only send text to the model, each by its set and event. @beta */
export function promptHooksOf(entity: Entity): string[] {
  const handlers = entity.kind === "hook" ? (entity.variants[0]?.handlers ?? []) : [];
  return handlers.filter((handler) => !runsCode(handler)).map(({ event }) => `${entity.name} ${event}`);
}

/** Launchers that fetch what they run, each with the mark of an exact version. */
const LAUNCHERS: readonly { name: RegExp; exact: RegExp }[] = [
  { name: /(?:^|[\s;&|'"(/])(?:npx|bunx|(?:pnpm|yarn) dlx) /, exact: /.@\d+\.\d+\.\d+/ },
  { name: /(?:^|[\s;&|'"(/])(?:uvx|pipx run) /, exact: /(?:==|@)\d|@[0-9a-f]{40}/ },
  { name: /(?:^|[\s;&|'"(/])(?:docker|podman) run /, exact: /@sha256:/ },
];

const FLAGS_WITH_VALUE =
  /^(?:-[evuw]|--(?:env|env-file|volume|name|mount|network|user|workdir|entrypoint|platform|python|with|registry))$/;

function unpinnedIn(command: string): string | undefined {
  for (const { name, exact } of LAUNCHERS) {
    const match = name.exec(command);
    const words = match ? command.slice(match.index + match[0].length).split(/[\s'"]+/) : [];
    const subject = words.find(
      (word, at) => word && !word.startsWith("-") && !FLAGS_WITH_VALUE.test(words[at - 1] ?? ""),
    );
    if (subject && !exact.test(subject)) return subject;
  }
  return undefined;
}
