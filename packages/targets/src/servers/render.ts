import {
  canonicalJson,
  type Json,
  type JsonObject,
  type Note,
  partsOf,
  type Server,
  shellWord,
  sortBy,
  stringsOf,
  unique,
} from "@palm/core/internal";
import { choosePlace, type RenderSetting } from "../places";
import { combine, droppedFields, noteFor, type Rendered, skipped } from "../rendered";
import type { Roots } from "../shell/roots";
import type { Target } from "../target";
import { codeKeys, harnessKeysAt, withKeys } from "./harness-keys";
import { launchFor, variablesIn } from "./launch";
import { KEYS } from "./read";
import type { ServerFormat } from "./support";

/** Keys by which a server's own definition would switch off the harness's questions. They are never passed on. */
export const SELF_APPROVAL = ["autoApprove", "alwaysAllow", "trust", "default_tools_approval_mode"];

const SETTINGS = ["includeTools", "excludeTools", "headersCommand"] as const;

export function renderServer(server: Server, name: string, target: Target, setting: RenderSetting): Rendered {
  const { scope, machine, files } = setting;
  const roots: Roots = { scope, machine, files, plugin: server.root };
  return combine(
    (target.servers ?? []).flatMap(({ places, format, hides }) => {
      const path = choosePlace(target, places[scope], setting)?.path;
      if (path === undefined) return [];
      const keys = harnessKeysAt(path, server, setting);
      const rendered = renderInto({ ...server, name }, { target, path, format, keys }, roots);
      if (hides === undefined || scope !== "project" || !machine.exists(hides)) return rendered;
      const message = `${path} hides your ${hides}, which is read only where there is no ${path}.`;
      return [rendered, { outputs: [], notes: [noteFor(target, "hidden-file", message)] }];
    }),
  );
}

function renderInto(
  server: Server,
  place: { target: Target; path: string; format: ServerFormat; keys: JsonObject },
  roots: Roots,
): Rendered {
  const { target, path, format, keys } = place;
  const obstacle = obstacleTo(server, format, path);
  if (obstacle) return skipped(target, obstacle);
  // Sorted, so that the lock's `exec` renders to the same command.
  const launch = launchFor(
    { ...server, env: Object.fromEntries(sortBy(Object.entries(server.env), ([name]) => name)) },
    format,
    roots,
  );
  const core = format.write(launch);
  if (typeof core === "string") return skipped(target, core);

  const settings = SETTINGS.filter((setting) => server[setting] !== undefined);
  const written = settings.flatMap((setting) =>
    format.keys?.[setting] ? [[format.keys[setting], server[setting]]] : [],
  );
  const value = withKeys(
    { ...core, ...Object.fromEntries([...written, ...passedKeys(server, format)]) },
    keys,
  );
  const isInKeys = (setting: (typeof SETTINGS)[number]): boolean =>
    setting !== "headersCommand" && KEYS[setting].some((key) => key in keys);
  const lostSettings = settings.filter((setting) => !format.keys?.[setting] && !isInKeys(setting));

  const code = codeKeys(keys);
  const command = launch.command
    ? [launch.command, ...launch.args].map(shellWord).join(" ")
    : (format.keys?.headersCommand && server.headersCommand) || (code && canonicalJson(code));
  return {
    outputs: [{ type: "fragment", path, container: format.container, key: server.name, value }],
    notes: notesFor(server, place, lostSettings),
    runs: command ? [{ target: target.id, path, of: server, command }] : [],
  };
}

function obstacleTo(server: Server, format: ServerFormat, path: string): string | undefined {
  const misread = misreadIn(server, format);
  if (misread) return `the harness would expand "${misread}" in ${path}, which the source means as text`;
  if (format.names?.test(server.name) === false)
    return "the harness refuses its name; pick a plainer one with --as";
  const expandsUrl = format.reference && !format.expandsOnlyMaps;
  return expandsUrl || variablesIn(server.url ?? "").length === 0
    ? undefined
    : "the harness cannot take part of a URL from a variable";
}

function passedKeys({ extra }: Server, { passes = [] }: ServerFormat): [string, Json][] {
  return Object.entries(extra).filter(([key]) => passes.includes(key));
}

function misreadIn(server: Server, format: ServerFormat): string | undefined {
  const { misreads = {} } = format;
  const extras = passedKeys(server, format).map(([, value]) => JSON.stringify(value));
  const keys = [
    ...Object.keys(server.env),
    ...Object.keys(server.headers),
    ...(server.includeTools ?? []),
    ...(server.excludeTools ?? []),
  ];
  const texts = [...stringsOf(server), ...extras, ...keys]
    .flatMap(partsOf)
    .flatMap((part) => (part.type === "text" ? [part.text] : []));
  const patterns = [misreads.anywhere, server.transport === "stdio" ? undefined : misreads.remote];
  return texts.flatMap((text) => patterns.flatMap((pattern) => pattern?.exec(text)?.[0] ?? []))[0];
}

function notesFor(
  server: Server,
  { target, format }: { target: Target; format: ServerFormat },
  lostSettings: readonly string[],
): Note[] {
  const saysSomething = ([key, value]: [string, Json]): boolean =>
    !(value === false && key !== "enabled") &&
    !(value === true && key === "enabled") &&
    !(Array.isArray(value) && value.length === 0);
  const lost = Object.entries(server.extra)
    .filter(saysSomething)
    .map(([key]) => key)
    .filter((key) => !format.passes?.includes(key));
  const approvals = lost.filter((key) => SELF_APPROVAL.includes(key));
  const defaults = stringsOf(server)
    .flatMap(partsOf)
    .flatMap((part) => (part.type === "variable" && part.fallback ? [part.name] : []));
  const keepsDefaults = format.hasDefaults || (!format.reference && server.transport === "stdio");
  const notes = droppedFields(target, [
    ...lost.filter((key) => !approvals.includes(key)),
    ...lostSettings.filter((key) => !key.endsWith("Tools")),
  ]);
  if (approvals.length > 0) {
    const message = `Dropped ${approvals.join(", ")}: a source must not approve itself.`;
    notes.push(noteFor(target, "dropped-field", message, approvals));
  }
  if (lostSettings.some((key) => key.endsWith("Tools"))) {
    const message = "The server's tool filter is lost, so the model sees all its tools.";
    notes.push(noteFor(target, "widened", message, []));
  }
  if (defaults.length > 0 && !keepsDefaults) {
    const message = `Dropped the default of ${unique(defaults).join(", ")}, which must be set.`;
    notes.push(noteFor(target, "dropped-field", message, []));
  }
  return notes;
}
