import { asText, defined, isSameJson, type Json, type JsonObject, shellWord } from "@palm/core/internal";
import { valueAt } from "@palm/merge/documents";

/** A `PreToolUse` hook of palm's own that refuses some calls. It is one `sh` command, and needs no file and no Node. */
export interface ToolGuard {
  /** The group for the hook file. */
  write(calls: GuardedCalls): JsonObject;
  isOwnValue(group: Json): boolean;
}

interface GuardedCalls {
  matcher: string;
  /** Text that the hook's input has before `tool_input`. Some harnesses run another's hooks whatever their matcher. */
  marker: string;
  /** The starts of the tool names that pass. A whole name ends with its `"`. */
  passing: readonly string[];
}

const WORDS = /^(?: (?:[\w@%+=:,./-]|'[^']*'|\\')+)+$/;

interface GuardOptions {
  /** A shell condition on `$call`, the hook's input, by which a call passes too. It gets `$1` and so on. */
  exemption?: { test: string; args: readonly string[] };
  /** The handler's keys for Windows, given its command. */
  onWindows?(command: string): JsonObject;
}

export function toolGuard(
  reason: string,
  { exemption, onWindows = () => ({}) }: GuardOptions = {},
): ToolGuard {
  const { args = [] } = exemption ?? {};
  const script = [
    // The model writes `tool_input`, so nothing in it may pass for the agent's or the tool's name.
    `call=$(cat); head=\${call%%\\"tool_input\\"*}`,
    `case $head in *"$${args.length + 1}"*) ;; *) exit 0;; esac`,
    ...(exemption ? [`${exemption.test} && exit 0`] : []),
    `shift ${args.length + 1}`,
    `for tool; do case $head in *\\"tool_name\\":\\""$tool"*) exit 0;; esac; done`,
    `echo "${reason}" >&2; exit 2`,
  ].join("; ");
  const start = ["sh", "-c", script, "palm", ...args].map(shellWord).join(" ");
  const groupOf = (matcher: Json | undefined, command: string, more = onWindows(command)): JsonObject =>
    defined<Json>({ matcher, hooks: [{ type: "command", command, ...more }] });
  return {
    write: ({ matcher, marker, passing }) =>
      groupOf(matcher, [start, ...[marker, ...passing].map(shellWord)].join(" ")),
    isOwnValue(group) {
      const command = asText(valueAt(group, ["hooks", 0, "command"])) ?? "";
      const isOwn = command.startsWith(start) && WORDS.test(command.slice(start.length));
      // An earlier palm wrote no line for Windows.
      const forms = [onWindows(command), {}].map((more) =>
        groupOf(valueAt(group, ["matcher"]), command, more),
      );
      return isOwn && forms.some((form) => isSameJson(group, form));
    },
  };
}
