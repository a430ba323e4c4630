import {
  type Handler,
  PLUGIN_ROOT,
  PROJECT_ROOT,
  type ScopeName,
  shellWord,
  sortBy,
  unique,
} from "@palm/core/internal";
import { inScope, withRoots } from "../shell/roots";
import { scanShell } from "../shell/scan";
import { shellValue } from "../shell/spellings";
import type { Route } from "./bridging";
import type { HookConversion } from "./handler";
import type { HookSupport } from "./support";
import { pathForBothShells, wordForBothShells } from "./windows";

const PLAIN_WORDS = /^(?:[\w @%+=:,./"'-]|\$\w|\$\{\w+\})*$/;
const BASH_BUILTIN = /^\s*(?:source|set|shopt|declare|let|echo|test)\b/;
const FROM_ROOT = /^\w+\(\/(?!\/)/;

/**
 * A handler's command as one harness must run it. Its environment and working folder go into the
 * shell line, since most harnesses ignore the keys for them.
 */
function commandFor(handler: Handler, { bridge }: Route, { from, to, roots }: HookConversion): string {
  const written = handler.command ?? "";
  const wantsBash = from.hasBash || handler.call?.shell === "bash";
  // The wrapper runs a command with `sh`, whatever the harness has.
  const lacksBash = bridge?.wraps || (from !== to && !to.hasBash);
  const needsBash = bridge ? (bridge.needsBash ?? mayNeedBash)(written) : showsBash(written);
  const command = wantsBash && lacksBash && needsBash ? `bash -c ${shellWord(written)}` : written;

  const hasFiles = roots.files !== undefined;
  const rootNames = [to, from].flatMap(({ pluginVariables = ["CLAUDE_PLUGIN_ROOT"] }) => pluginVariables);
  const needsProject = (hasFiles || /(?<!\{)CLAUDE_PROJECT_DIR/.test(command)) && !to.setsProjectDir;
  const borrowed = [from.projectVariable ?? []]
    .flat()
    .filter((name) => from !== to && command.includes(name));
  const variables = [
    ...borrowed.map((name) => [name, PROJECT_ROOT] as const),
    ...(hasFiles ? unique(rootNames).map((name) => [name, PLUGIN_ROOT] as const) : []),
    ...(needsProject ? [["CLAUDE_PROJECT_DIR", PROJECT_ROOT] as const] : []),
    ...sortBy(Object.entries(handler.env ?? {}), ([name]) => name).filter(([name]) =>
      /^[A-Za-z_]\w*$/.test(name),
    ),
  ].filter(([name]) => !roots.machine.plugin?.variables.includes(name));
  const assignments = variables.map(([name, value]) => `${name}=${literalValue(value)}`).join(" ");
  const readsOwnVariable = [...borrowed, ...Object.keys(handler.env ?? {})].some((name) =>
    command.includes(name),
  );
  const isSimple = scanShell(command).isSimple && !readsOwnVariable && !command.includes("$(");
  const setUp = assignments && (isSimple ? `${assignments} ` : `export ${assignments}; `);
  return withRoots(`${changeFolder(handler.cwd)}${setUp}${command}`, roots);
}

/** Gemini CLI fills in `$NAME` when it loads its settings, even in single quotes, unless an empty pair splits it. */
function literalValue(value: string): string {
  return shellValue(value, (text) => shellWord(text).replace(/\$(?=[\w{])/g, "$$''"));
}

/** Whether a command has syntax that is plainly bash's. */
export function showsBash(command: string): boolean {
  return /\[\[|<<<|&>|<\(|\bsource\s/.test(command);
}

/** Only one program with plain words and variables for arguments is sure to mean the same to `sh`. */
function mayNeedBash(command: string): boolean {
  return !PLAIN_WORDS.test(command) || BASH_BUILTIN.test(command);
}

function changeFolder(cwd: string | undefined): string {
  if (cwd === undefined) return "";
  return `cd ${shellValue(/^[/$]/.test(cwd) ? cwd : `${PROJECT_ROOT}/${cwd}`)} || exit 1; `;
}

/** Where a command from another harness must go to be in the project. The wrapper takes a global one there by itself. */
function wayToProject(to: HookSupport, scope: ScopeName, { bridge }: Route): string | undefined {
  if (scope === "project") return to.toProject;
  return to.leavesProject && !bridge ? to.projectDir : undefined;
}

/** The whole line that a target gets: the command, through any bridge, after any early exit. */
export function lineFor(handler: Handler, route: Route, conversion: HookConversion): string {
  const { target, from, to, roots, othersFor } = conversion;
  const { bridge, event, options } = route;
  const command = commandFor(handler, route, conversion);
  const quote = (text: string): string =>
    to.expandsAtLoad ? shellWord(text).replace(to.expandsAtLoad, "$$''") : shellWord(text);
  const plain = quote(command) === shellWord(command) ? command : `bash -c ${quote(command)}`;
  const isShared = to.sharesLineWithPowerShell;
  const word = (text: string): string => (isShared ? wordForBothShells(text, to.expandsAtLoad) : quote(text));
  const args = [
    target.id,
    event ?? "",
    // PowerShell joins the parts of a word only if that starts unquoted.
    word(isShared && /^[^\w./].*'/s.test(command) ? `:; ${command}` : command),
    ...Object.entries(options).map(([name, value]) => `${name}=${word(value)}`),
  ];
  const path = bridge?.wraps && inScope(roots, bridge.places[roots.scope]);
  const wrapper = path && isShared ? pathForBothShells(path, roots.machine.plugin !== undefined) : path;
  // The bridge reads a filter such as `Edit(/src/**)` from the project's root, and a harness may start in a subfolder.
  const needsRoot = FROM_ROOT.test(options.if ?? "") && !to.setsProjectDir;
  const root = needsRoot ? `${withRoots(`CLAUDE_PROJECT_DIR=${PROJECT_ROOT}`, roots)} ` : "";
  const line = wrapper
    ? root + (bridge?.start?.(wrapper, args) ?? ["sh", wrapper, ...args]).join(" ")
    : plain;
  const markers = othersFor(handler)
    .map(({ marker }) => `$${marker}`)
    .join("");
  const folder = from === to ? undefined : wayToProject(to, roots.scope, route);
  const whole = `${markers && `[ -z "${markers}" ] || exit 0; `}${folder ? `cd ${folder}; ` : ""}${line}`;
  const needsShell =
    (to.lacksShell && /[^\w @%+:,./-]/.test(whole)) || (from !== to && to.needsShell?.(whole));
  return needsShell ? `sh -c ${shellWord(whole)}` : whole;
}
