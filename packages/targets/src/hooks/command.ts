import { type Handler, PLUGIN_ROOT, PROJECT_ROOT, shellWord, sortBy, unique } from "@palm/core/internal";
import { type Roots, withRoots } from "../shell/roots";
import { scanShell } from "../shell/scan";
import { shellValue } from "../shell/spellings";
import type { HookSupport } from "./support";

const BASH_ONLY = /\[\[|<<<|&>|<\(|\bsource\s/;

/**
 * A handler's command as one harness must run it. Its environment and working folder go into the
 * shell line, since most harnesses ignore the keys for them.
 */
export function commandFor(
  handler: Handler,
  dialects: { from: HookSupport; to: HookSupport },
  roots: Roots,
): string {
  const { from, to } = dialects;
  const written = handler.command ?? "";
  const wantsBash = from.hasBash || handler.call?.shell === "bash";
  const command =
    wantsBash && !to.hasBash && from !== to && BASH_ONLY.test(written)
      ? `bash -c ${shellWord(written)}`
      : written;

  const hasFiles = roots.files !== undefined;
  const rootNames = [to, from].flatMap(({ pluginVariables = ["CLAUDE_PLUGIN_ROOT"] }) => pluginVariables);
  const needsProject = (hasFiles || /(?<!\{)CLAUDE_PROJECT_DIR/.test(command)) && !to.setsProjectDir;
  const variables = [
    ...(hasFiles ? unique(rootNames).map((name) => [name, PLUGIN_ROOT] as const) : []),
    ...(needsProject ? [["CLAUDE_PROJECT_DIR", PROJECT_ROOT] as const] : []),
    ...sortBy(Object.entries(handler.env ?? {}), ([name]) => name).filter(([name]) =>
      /^[A-Za-z_]\w*$/.test(name),
    ),
  ];
  const assignments = variables.map(([name, value]) => `${name}=${shellValue(value)}`).join(" ");
  const readsOwnVariable = Object.keys(handler.env ?? {}).some((name) => command.includes(name));
  const isSimple = scanShell(command).isSimple && !readsOwnVariable && !command.includes("$(");
  const setUp = assignments && (isSimple ? `${assignments} ` : `export ${assignments}; `);
  return withRoots(`${changeFolder(handler.cwd)}${setUp}${command}`, roots);
}

function changeFolder(cwd: string | undefined): string {
  if (cwd === undefined) return "";
  return `cd ${shellValue(/^[/$]/.test(cwd) ? cwd : `${PROJECT_ROOT}/${cwd}`)} || exit 1; `;
}
