import {
  asText,
  filled,
  type Handler,
  type Hook,
  omit,
  PLUGIN_ROOT,
  PROJECT_ROOT,
  quietly,
} from "@palm/core/internal";
import { mapHandlers, PLUGIN_VARIABLES } from "@palm/targets";
import { anchorWord, type CommandOrigin } from "./anchor";
import { noUsedPaths } from "./used-paths";

const WORD = /'[^']*'|"[^"]*"|(?:\$\{[\w:]{1,40}\}|[^\s;|&(){}'"])+/g;
const VARIABLE = /\$(?:env:)?(\w+)|\$\{(?:env:)?(\w+)\}/gi;
const SCRIPT_NAME = /\.(?:ps1|cmd|bat|sh|py|[cm]?[jt]s|rb)$/i;

/**
 * A hook whose PowerShell lines name each file of its source from `PLUGIN_ROOT`. A line that runs a script which the
 * source lacks becomes a key that no harness gets, so the POSIX line runs on Windows too, and a note says so.
 */
export function anchorPowerShell(hook: Hook, origin: CommandOrigin): Hook {
  return mapHandlers(hook, (handler, definition): Handler => {
    const { call = {}, options } = handler;
    const line = asText(call.powershell);
    if (line === undefined) return handler;
    const used = noUsedPaths();
    const anchored = quietly(() => anchorScripts(line, { ...origin, definition, used }));
    const isUsers = origin.inRepo !== undefined;
    if (anchored === undefined || (used.unresolved.length > 0 && !isUsers))
      return {
        ...handler,
        call: filled(omit(call, ["powershell"])),
        options: { ...options, powershell: line },
      };
    origin.used.paths.push(...used.paths);
    origin.used.unresolved.push(...used.unresolved);
    origin.used.isOpaque ||= used.isOpaque;
    return { ...handler, call: { ...call, powershell: anchored } };
  });
}

function anchorScripts(line: string, origin: CommandOrigin): string {
  return line.replace(WORD, (word: string, at: number) => {
    const path = withNeutralRoots(word.replace(/^(['"])(.*)\1$/s, "$2")).replaceAll("\\", "/");
    const isScript = SCRIPT_NAME.test(path) && !/\s/.test(path);
    if (!isScript && !path.includes(PLUGIN_ROOT)) return word;
    const { value } = anchorWord({ value: path, before: [], isOutput: false }, origin);
    if (!value.includes(PLUGIN_ROOT)) return word;
    // PowerShell prints a quoted path at the start of a command, unless `&` calls it.
    const before = line.slice(0, at).trimEnd().at(-1) ?? ";";
    const isCommand = !/^['"]/.test(word) && isScript && ";|({".includes(before);
    return `${isCommand ? "& " : ""}"${value.replace(/["`\u201c-\u201e]/g, "`$&")}"`;
  });
}

function withNeutralRoots(word: string): string {
  return word.replace(VARIABLE, (whole, bare?: string, braced?: string) => {
    const name = bare ?? braced ?? "";
    if (PLUGIN_VARIABLES.includes(name)) return PLUGIN_ROOT;
    return name.endsWith("_PROJECT_DIR") ? PROJECT_ROOT : whole;
  });
}
