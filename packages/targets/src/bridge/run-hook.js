/** @typedef {Record<string, unknown>} Fields */
/** @typedef {{ block?: string, ask?: string, context?: string, message?: string }} Answer What a hook says. */
/**
 * @typedef {Partial<Record<"reason" | "stopReason" | "systemMessage" | "decision" | "additionalContext" |
 *   "additional_context", string>> & { continue?: boolean, hookSpecificOutput?: EventOutput }} HookOutput
 * @typedef {Partial<Record<"permissionDecision" | "permissionDecisionReason" | "additionalContext", string>> &
 *   { decision?: { behavior?: string } }} EventOutput
 */

const INPUT_KEYS = {
  path: "file_path",
  filePath: "file_path",
  file_text: "content",
  old_str: "old_string",
  oldString: "old_string",
  new_str: "new_string",
  newString: "new_string",
  replaceAll: "replace_all",
};
const FILE_TOOLS = ["Read", "Write", "Edit"];

/** @type {(tool: string, given?: Fields) => Fields} A tool's arguments under Claude Code's names. */
export const toolInput = (tool, given) => {
  const input = { ...given };
  for (const [theirs, ours] of FILE_TOOLS.includes(tool) ? Object.entries(INPUT_KEYS) : []) {
    if (theirs in input) input[ours] ??= input[theirs];
  }
  if (tool === "WebFetch") input.url ??= /https?:\/\/\S+/.exec(String(input.prompt))?.[0];
  return input;
};

/** @type {<T extends object>(text: string) => T | undefined} */
export const parse = (text) => {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
};

/**
 * Runs a hook's command as Claude Code would. The caller imports `spawn`, since this text goes into both kinds of module.
 * @type {(spawn: typeof import("node:child_process").spawn, command: string, input: { hook_event_name: string },
 *   options: { env: NodeJS.ProcessEnv, cwd?: string, seconds?: number }) => Promise<Answer>}
 */
export const runHook = (spawn, command, input, { env, cwd, seconds }) =>
  new Promise((done) => {
    const child = spawn("sh", ["-c", command], { env, cwd });
    const timer = seconds && setTimeout(() => finish(null), seconds * 1000);
    let [stdout, stderr] = ["", ""];
    /** @param {number | null} code */
    function finish(code) {
      clearTimeout(timer);
      child.kill();
      done(readAnswer(input.hook_event_name, code, stdout, stderr));
    }
    child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));
    child.on("error", () => finish(null)).on("close", finish);
    child.stdin.on("error", () => {}).end(JSON.stringify(input));
  });

/** @type {(event: string, code: number | null, stdout: string, stderr: string) => Answer} */
const readAnswer = (event, code, stdout, stderr) => {
  if (code === 2) return { block: stderr.trim() || "A hook blocked this." };
  // Any other failure blocks nothing in Claude Code.
  if (code !== 0) return { message: stderr.trim() || undefined };
  const json = /** @type {HookOutput | undefined} */ (parse(stdout));
  const takesPlainText = event === "SessionStart" || event === "UserPromptSubmit";
  if (!json) return { context: (takesPlainText && stdout.trim()) || undefined };

  const specific = json.hookSpecificOutput ?? {};
  const said = specific.permissionDecisionReason ?? json.reason ?? json.stopReason ?? json.systemMessage;
  const reason = said || "A hook blocked this.";
  const halts = json.continue === false && !event.endsWith("Stop");
  const denies = specific.permissionDecision === "deny" || specific.decision?.behavior === "deny";
  return {
    block: denies || halts || json.decision === "block" ? reason : undefined,
    ask: specific.permissionDecision === "ask" ? reason : undefined,
    context: specific.additionalContext ?? json.additionalContext ?? json.additional_context,
    message: json.systemMessage,
  };
};
