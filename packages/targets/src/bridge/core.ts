/**
 * The part that both bridges share: it runs a hook as Claude Code would, and reads its answer.
 * The bridges are written into projects as they stand here. See `shipped.ts` before changing a byte.
 */
export const BRIDGE_CORE = String.raw`const INPUT_KEYS = {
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

/** A tool's arguments under Claude Code's names. */
function toolInput(tool, given) {
  const input = { ...given };
  if (FILE_TOOLS.includes(tool)) {
    for (const [theirs, ours] of Object.entries(INPUT_KEYS)) {
      if (theirs in input) input[ours] ??= input[theirs];
    }
  }
  if (tool === "WebFetch") input.url ??= /https?:\/\/\S+/.exec(input.prompt ?? "")?.[0];
  return input;
}

function parse(text) {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Runs a hook's command. Gives { block, ask, context, message }, each absent unless the hook says so. */
function runHook(command, input, { env, cwd, seconds }) {
  return new Promise((done) => {
    const child = spawn("sh", ["-c", command], { env, cwd });
    const timer = seconds && setTimeout(() => finish(null), seconds * 1000);
    let [stdout, stderr] = ["", ""];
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
}

function readAnswer(event, code, stdout, stderr) {
  if (code === 2) return { block: stderr.trim() || "A hook blocked this." };
  // Any other failure blocks nothing in Claude Code.
  if (code !== 0) return { message: stderr.trim() || undefined };
  const json = parse(stdout);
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
}
`;
