import {
  canonicalJson,
  filled,
  type Json,
  type Note,
  omit,
  partsOf,
  pickBy,
  type Server,
  shellWord,
  sortBy,
  stringsOf,
  unique,
} from "@palm/core/internal";
import { companionOutputs } from "../companions";
import { choosePlace, type RenderSetting } from "../places";
import {
  combine,
  droppedFields,
  noteFor,
  type Rendered,
  renderShared,
  type SharedPlacements,
  skipped,
} from "../rendered";
import type { Target } from "../target";
import { codeKeys, filesAt, harnessKeysAt, serverFilesOf, withKeys } from "./harness-keys";
import { fillsDefaults, lacksReferences, launchFor, mapStrings, variablesIn, withDefaults } from "./launch";
import { KEYS } from "./read";
import { settingTexts, splitSettings, writeSettings } from "./settings";
import { formatIn, type ServerFile, type ServerFormat } from "./support";

/** Keys by which a server's own definition would switch off the harness's questions. They are never passed on. */
export const SELF_APPROVAL = ["autoApprove", "alwaysAllow", "trust", "default_tools_approval_mode"];

const SETTINGS = ["includeTools", "excludeTools", "headersCommand"] as const;

export function renderServer(server: Server, shared: SharedPlacements, setting: RenderSetting): Rendered {
  const { name, scope } = setting;
  const renderFile = (target: Target, { places, format, toolFilters }: ServerFile): Rendered[] => {
    const { path, at = format.container.at } = choosePlace(target, places[scope], setting) ?? {};
    if (path === undefined) return [];
    const container = { ...format.container, at };
    return [
      renderInto(
        { ...server, name },
        { target, path, format: { ...formatIn(scope, format), container }, toolFilters },
        setting,
      ),
    ];
  };
  return renderShared(shared, ({ target }) =>
    combine((target.servers ?? []).flatMap((file) => renderFile(target, file))),
  );
}

/** One of a target's files for servers, where it is here. */
type Destination = { target: Target; path: string } & Pick<ServerFile, "format" | "toolFilters">;

function renderInto(given: Server, destination: Destination, setting: RenderSetting): Rendered {
  const { target, path, format, toolFilters } = destination;
  const { scope, machine, files, data } = setting;
  const server = fillsDefaults(given, format) ? given : mapStrings(given, withDefaults);
  const obstacle = obstacleTo(server, format, path);
  if (obstacle) return skipped(target, obstacle);
  // Sorted, so that the lock's `exec` renders to the same command.
  const env = Object.fromEntries(sortBy(Object.entries(server.env), ([name]) => name));
  const launch = launchFor({ ...server, env }, format, { scope, machine, files, data, plugin: server.root });
  const core = format.write(launch);
  if (typeof core === "string") return skipped(target, core);

  const keys = harnessKeysAt(path, server, setting);
  const present = SETTINGS.filter((name) => server[name] !== undefined);
  const sharers = filesAt(path, serverFilesOf(setting.targets), setting);
  const settingKeys: typeof format.keys = Object.assign({}, ...sharers.map((file) => file.format.keys));
  const written = present.flatMap((name) => (settingKeys?.[name] ? [[settingKeys[name], server[name]]] : []));
  const filter = server.includeTools || server.excludeTools ? format.writeFilter?.(server) : undefined;
  const settings = writeSettings(server, ...sharers.map((file) => formatIn(scope, file.format))).keys;
  // Settings among the keys that the user gave this harness are all that it gets.
  const replaced = filled(splitSettings(keys).settings) ? Object.keys(settings) : [];
  const value = withKeys(
    { ...core, ...Object.fromEntries(written), ...filter, ...omit(settings, replaced) },
    keys,
  );
  const lostSettings = present.filter(
    (name) =>
      !format.keys?.[name] &&
      (name === "headersCommand" ||
        (name === "includeTools" && format.onlyExcludes) ||
        !(toolFilters || filter || KEYS[name].some((key) => key in keys))),
  );

  const code = codeKeys(keys);
  const command = launch.command
    ? [launch.command, ...launch.args].map(shellWord).join(" ")
    : (format.keys?.headersCommand && server.headersCommand) || (code && canonicalJson(code));
  return {
    outputs: [
      { type: "fragment", path, container: format.container, key: server.name, value },
      ...companionOutputs(target, toolFilters, server, setting),
    ],
    notes: notesFor(given, destination, lostSettings),
    runs: command ? [{ target: target.id, path, of: given, command }] : [],
  };
}

function obstacleTo(server: Server, format: ServerFormat, path: string): string | undefined {
  const misread = misreadIn(server, format);
  if (misread) return `the harness would expand "${misread}" in ${path}, which the source means as text`;
  if (format.names?.test(server.name) === false)
    return "the harness refuses its name; pick a plainer one with --as";
  const elsewhere =
    format.expandsOnlyIn === "global" && !format.reference ? " in a project; install it with -g" : "";
  const [header] = Object.entries(server.headers).find(([, value]) => variablesIn(value).length > 0) ?? [];
  if (header && lacksReferences(format))
    return `the harness cannot take the header ${header} from a variable${elsewhere}`;
  const expandsUrl = format.reference && !format.expandsOnlyMaps;
  return expandsUrl || variablesIn(server.url ?? "").length === 0
    ? undefined
    : `the harness cannot take part of a URL from a variable${elsewhere}`;
}

function misreadIn(server: Server, format: ServerFormat): string | undefined {
  const { misreads = {} } = format;
  const keys = [
    ...Object.keys(server.env),
    ...Object.keys(server.headers),
    ...(server.includeTools ?? []),
    ...(server.excludeTools ?? []),
  ];
  const texts = [...stringsOf(server), ...settingTexts(server), ...keys]
    .flatMap(partsOf)
    .flatMap((part) => (part.type === "text" ? [part.text] : []));
  const patterns = [misreads.anywhere, server.transport === "stdio" ? undefined : misreads.remote];
  return texts.flatMap((text) => patterns.flatMap((pattern) => pattern?.exec(text)?.[0] ?? []))[0];
}

function notesFor(
  server: Server,
  { target, path, format }: Destination,
  lostSettings: readonly string[],
): Note[] {
  // A key that only states the default loses nothing.
  const isDefault = (value: Json, key: string): boolean =>
    value === (key === "enabled") || (Array.isArray(value) && value.length === 0);
  const others = pickBy(splitSettings(server.extra).rest, (value, key) => !isDefault(value, key));
  const lost = [...writeSettings(server, format).lost, ...Object.keys(others)];
  const approvals = lost.filter((key) => SELF_APPROVAL.includes(key));
  const defaults = stringsOf(server)
    .flatMap(partsOf)
    .flatMap((part) => (part.type === "variable" && part.fallback ? [part.name] : []));
  const notes = droppedFields(target, [
    ...lost.filter((key) => !approvals.includes(key)),
    ...lostSettings.filter((key) => !key.endsWith("Tools")),
  ]);
  if (approvals.length > 0) {
    const message = `Dropped ${approvals.join(", ")}: a source must not approve itself.`;
    notes.push(noteFor(target, "dropped-field", message, approvals));
  }
  if (lostSettings.some((key) => key.endsWith("Tools"))) {
    const message = `The server's tool filter is lost in ${path}, so the model sees all its tools there.`;
    notes.push(noteFor(target, "widened", message, []));
  }
  if (defaults.length > 0 && !fillsDefaults(server, format)) {
    const message = `Wrote the default of ${unique(defaults).join(", ")} in ${path}. The harness has no defaults, so setting the variable changes nothing there.`;
    notes.push(noteFor(target, "dropped-field", message, []));
  }
  return notes;
}
