import {
  asText,
  defined,
  type Handler,
  type Hook,
  type HookVariant,
  type Invocation,
  type Json,
  type JsonObject,
  type Note,
  omit,
  unique,
  warning,
} from "@palm/core/internal";
import { readStrings, shellValue, withNeutralRoots } from "../shell/spellings";
import { asEvents, objects } from "./layouts";

const CALL_KEYS = [
  "url",
  "allowedEnvVars",
  "server",
  "tool",
  "input",
  "shell",
  "powershell",
  "harnessKeys",
  "groupKeys",
];

/** What a handler is and runs. */
export const DEFINING_KEYS = [
  "type",
  "matcher",
  "if",
  "command",
  "bash",
  "exec",
  "args",
  "cwd",
  "working_directory",
  "env",
];
export const TIMEOUT_KEYS = ["timeout", "timeoutSec"];

/** Reads the handlers, grouped or flat, in any layout of events. @beta */
export function readHandlers(events: Json | undefined, timeoutPerSecond?: number): Handler[] {
  return entriesOfEvents(events).map((entry) => readHandler(entry, timeoutPerSecond));
}

/** One handler as it is written, with its event and any group around it. */
type HandlerEntry = { event: string; group?: JsonObject; data: JsonObject };

export function entriesOfEvents(events: Json | undefined): HandlerEntry[] {
  return Object.entries(asEvents(events) ?? {}).flatMap(([event, list]) =>
    objects(list).flatMap((item) =>
      "hooks" in item
        ? objects(item.hooks).map((data) => ({ event, group: item, data }))
        : [{ event, data: item }],
    ),
  );
}

export function readHandler({ event, group, data }: HandlerEntry, timeoutPerSecond = 1): Handler {
  const matcher = asText((group ?? data).matcher);
  const program = asText(data.command) ?? asText(data.bash) ?? asText(data.exec);
  // With `args` there is no shell, so each word is quoted to mean the same in one.
  const words = Array.isArray(data.args) && program ? [program, ...data.args.map(String)] : undefined;
  const written = data.timeoutSec ?? data.timeout ?? 0;
  const timeout = Number(written) / timeoutPerSecond;
  const call = defined(Object.fromEntries(CALL_KEYS.map((key) => [key, data[key]])));
  const cwd = asText(data.cwd ?? data.working_directory);
  return {
    type: asText(data.type) ?? "command",
    event,
    ...defined({
      matcher: matcher === "*" || matcher === ".*" ? undefined : matcher,
      if: asText(data.if),
      command: words
        ? words.map((word) => shellValue(withNeutralRoots(word))).join(" ")
        : program && withNeutralRoots(program),
      cwd: cwd === "." || cwd === undefined ? undefined : withNeutralRoots(cwd),
    }),
    ...defined({ env: readStrings(data.env), headers: readStrings(data.headers) }),
    ...(Object.keys(call).length > 0 && { call }),
    ...(timeout > 0 && { timeoutSeconds: timeout }),
    ...(!(timeout >= 0) && { badTimeout: JSON.stringify(written) }),
    options: omit(data, [...DEFINING_KEYS, "headers", ...TIMEOUT_KEYS, ...CALL_KEYS]),
  };
}

/** A warning for each timeout that could not be read. @beta */
export function timeoutNotes({ path, handlers }: HookVariant): Note[] {
  return unique(handlers.flatMap(({ badTimeout }) => badTimeout ?? [])).map((written) =>
    warning(
      "dropped-field",
      `${path}: the timeout ${written} is no number, so the harness's default applies.`,
      { path, fields: ["timeout"] },
    ),
  );
}

/** A `prompt` or `agent` handler only sends text to the model. @beta */
export function runsCode({ type }: Invocation): boolean {
  return type !== "prompt" && type !== "agent";
}

/** A handler without the keys that change nothing about what runs. @beta */
export function invocationOf(
  { timeoutSeconds: _, options: __, badTimeout: ___, ...invocation }: Handler,
  variant: string,
): Invocation {
  return { ...invocation, variant };
}

/** A hook with each handler changed, in all its variants. `file` is the one that defines the handler. @beta */
export function mapHandlers(hook: Hook, change: (handler: Handler, file: string) => Handler): Hook {
  const variants = hook.variants.map((variant) => ({
    ...variant,
    handlers: variant.handlers.map((handler) => change(handler, variant.path)),
  }));
  return { ...hook, variants };
}
