import { type Handler, PLUGIN_ROOT, PROJECT_ROOT, shellWord, sortBy, unique } from "@palm/core/internal";
import { inScope, withRoots } from "../shell/roots";
import { scanShell } from "../shell/scan";
import { shellValue } from "../shell/spellings";
import type { HookConversion } from "./handler";

const BASH_ONLY = /\[\[|<<<|&>|<\(|\bsource\s/;

/**
 * A handler's command as one harness must run it. Its environment and working folder go into the
 * shell line, since most harnesses ignore the keys for them.
 */
function commandFor(handler: Handler, { from, to, roots, bridge }: HookConversion): string {
  const written = handler.command ?? "";
  const wantsBash = from.hasBash || handler.call?.shell === "bash";
  // The wrapper runs a command with `sh`, whatever the harness has.
  const lacksBash = from !== to && (!to.hasBash || bridge?.wraps);
  const command =
    wantsBash && lacksBash && BASH_ONLY.test(written) ? `bash -c ${shellWord(written)}` : written;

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

/** The whole line that a target gets: the command, through any bridge, after any early exit. */
export function lineFor(handler: Handler, event: string, conversion: HookConversion): string {
  const { target, from, to, roots, bridge, markersFor } = conversion;
  const command = commandFor(handler, conversion);
  const quoted = to.expandsAtLoad ? shellWord(command).replace(to.expandsAtLoad, "$$''") : shellWord(command);
  const plain = quoted === shellWord(command) ? command : `bash -c ${quoted}`;
  const line = bridge?.wraps
    ? `node ${inScope(roots, bridge.places[roots.scope])} ${target.id} ${event} ${quoted}`
    : plain;
  const markers = markersFor(handler)
    .map((name) => `$${name}`)
    .join("");
  const startsOutsideProject = to.toProject && roots.scope === "project" && from !== to;
  const whole = `${markers && `[ -z "${markers}" ] || exit 0; `}${startsOutsideProject ? `cd ${to.toProject}; ` : ""}${line}`;
  const needsShell =
    (to.lacksShell && /[^\w @%+:,./-]/.test(whole)) || (from !== to && to.needsShell?.(whole));
  return needsShell ? `sh -c ${shellWord(whole)}` : whole;
}
