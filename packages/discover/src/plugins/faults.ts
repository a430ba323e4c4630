import { decode, FileError, isObject, type JsonObject, lineAt, own } from "@palm/core/internal";
import type { InputFile } from "@palm/targets";

// Claude Code loads a plugin without a part that it cannot read, with two exceptions: the plugin's manifest, and a
// hook that may be what guards the rest.

const PATH_KEYS = ["skills", "agents", "commands", "hooks", "mcpServers"];
const GUARD_EVENTS = ["PreToolUse", "PermissionRequest"];

function faultAt({ path, bytes }: InputFile, key: string, reason: string): FileError {
  const text = decode(bytes);
  const line = lineAt(text, Math.max(0, text.indexOf(JSON.stringify(key))));
  return new FileError("E_PARSE", `${path}:${line}: ${key} ${reason}.`, { path, line });
}

export function manifestFault(file: InputFile, data: JsonObject): FileError | undefined {
  const key = PATH_KEYS.find((one) => data[one] === null || ["number", "boolean"].includes(typeof data[one]));
  return key === undefined ? undefined : faultAt(file, key, "must be a path or a list of paths");
}

/** The events of a hook file that have something which is no handler. */
export function hookFaults(file: InputFile, data: JsonObject): { fault: FileError; isGuard: boolean }[] {
  const { hooks } = data;
  if (["string", "number", "boolean"].includes(typeof hooks))
    return [{ fault: faultAt(file, "hooks", "must be a map of events"), isGuard: true }];
  const isHandler = (item: unknown): boolean =>
    isObject(item) &&
    ((item.type ?? "command") !== "command" ||
      ["command", "bash", "exec", "powershell"].some((key) => own(item, key)));
  const isSound = (item: unknown): boolean =>
    isObject(item) && "hooks" in item ? [item.hooks].flat().every(isHandler) : isHandler(item);
  return Object.entries(isObject(hooks) ? hooks : {})
    .filter(([event, list]) => /^[A-Z][a-z]\w+$/.test(event) && ![list].flat().every(isSound))
    .map(([event]) => ({
      fault: faultAt(file, event, "must be a list of matchers, each with hooks that have a command"),
      isGuard: GUARD_EVENTS.includes(event),
    }));
}
