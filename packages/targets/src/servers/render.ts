import {
  canonicalJson,
  defined,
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

export function renderServer(server: Server, name: string, target: Target, setting: RenderSetting): Rendered {
  const { scope, machine, files } = setting;
  const roots: Roots = { scope, machine, files, plugin: server.root };
  return combine(
    (target.servers ?? []).flatMap(({ places, format, hides }) => {
      const path = choosePlace(target, places[scope], setting)?.path;
      if (path === undefined) return [];
      const isHiding = hides !== undefined && scope === "project" && machine.exists(hides);
      const notes = isHiding
        ? [
            noteFor(
              target,
              "hidden-file",
              `${path} hides your ${hides}, which is read only where there is no ${path}.`,
            ),
          ]
        : [];
      const keys = harnessKeysAt(path, server, setting);
      return [renderInto({ ...server, name }, { target, path, format, keys }, roots), { outputs: [], notes }];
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

  const settings = (["includeTools", "excludeTools", "headersCommand"] as const)
    .filter((setting) => server[setting] !== undefined)
    .map((setting) => ({ setting, key: format.keys?.[setting] }));
  const passed = Object.entries(server.extra).filter(([key]) => format.passes?.includes(key));
  const entry = {
    ...core,
    ...defined<Json>(
      Object.fromEntries([
        ...settings.flatMap(({ setting, key }) => (key ? [[key, server[setting]]] : [])),
        ...passed,
      ]),
    ),
  };
  const value = withKeys(entry, keys);
  const lostSettings = settings
    .filter(
      ({ setting, key }) =>
        !key && !(setting !== "headersCommand" && KEYS[setting].some((own) => own in keys)),
    )
    .map(({ setting }) => setting);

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

function misreadIn(server: Server, { misreads = {}, passes = [] }: ServerFormat): string | undefined {
  const extras = Object.entries(server.extra)
    .filter(([key]) => passes.includes(key))
    .map(([, value]) => JSON.stringify(value));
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
  const messages: [Note["code"], string | false][] = [
    [
      "dropped-field",
      approvals.length > 0 && `Dropped ${approvals.join(", ")}: a source must not approve itself.`,
    ],
    [
      "widened",
      lostSettings.some((key) => key.endsWith("Tools")) &&
        "The server's tool filter is lost, so the model sees all its tools.",
    ],
    [
      "dropped-field",
      defaults.length > 0 &&
        !keepsDefaults &&
        `Dropped the default of ${unique(defaults).join(", ")}, which must be set.`,
    ],
  ];
  return [
    ...droppedFields(target, [
      ...lost.filter((key) => !approvals.includes(key)),
      ...lostSettings.filter((key) => !key.endsWith("Tools")),
    ]),
    ...messages.flatMap(([code, message]) =>
      message
        ? [
            noteFor(
              target,
              code,
              message,
              lost.filter((key) => message.includes(key)),
            ),
          ]
        : [],
    ),
  ];
}
