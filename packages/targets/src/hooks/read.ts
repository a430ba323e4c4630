import {
  asText,
  defined,
  type Handler,
  type Invocation,
  type Json,
  type JsonObject,
  omit,
} from "@palm/core/internal";
import { readStrings, shellValue, withNeutralRoots } from "../shell/spellings";
import { asEvents, objects } from "./layouts";

const CALL_KEYS = ["url", "allowedEnvVars", "server", "tool", "input", "shell", "harnessKeys", "groupKeys"];
const READ_KEYS = [
  "type",
  "matcher",
  "if",
  "command",
  "bash",
  "args",
  "cwd",
  "working_directory",
  "env",
  "headers",
  "timeout",
  "timeoutSec",
];

/** Reads the handlers, grouped or flat, in any layout of events. @beta */
export function readHandlers(events: Json | undefined, timeoutPerSecond = 1): Handler[] {
  return entriesOfEvents(events).map(({ event, group, data }) =>
    readHandler(event, asText((group ?? data).matcher), data, timeoutPerSecond),
  );
}

/** Each handler as it is written, with its event and any group around it. */
export function entriesOfEvents(
  events: Json | undefined,
): { event: string; group?: JsonObject; data: JsonObject }[] {
  return Object.entries(asEvents(events) ?? {}).flatMap(([event, list]) =>
    objects(list).flatMap((item) =>
      "hooks" in item
        ? objects(item.hooks).map((data) => ({ event, group: item, data }))
        : [{ event, data: item }],
    ),
  );
}

function readHandler(
  event: string,
  matcher: string | undefined,
  data: JsonObject,
  timeoutPerSecond: number,
): Handler {
  const program = asText(data.command) ?? asText(data.bash) ?? asText(data.exec);
  // With `args` there is no shell, so each word is quoted to mean the same in one.
  const words = Array.isArray(data.args) && program ? [program, ...data.args.map(String)] : undefined;
  const timeout = Number(data.timeoutSec ?? data.timeout) / timeoutPerSecond;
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
    options: omit(data, [...READ_KEYS, ...CALL_KEYS, "exec"]),
  };
}

/** A `prompt` or `agent` handler only sends text to the model. @beta */
export function runsCode({ type }: Invocation): boolean {
  return type !== "prompt" && type !== "agent";
}
