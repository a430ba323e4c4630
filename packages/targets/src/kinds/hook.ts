import {
  asText,
  baseOf,
  decode,
  type Hook,
  type HookVariant,
  isObject,
  type Json,
  jsonText,
  PLUGIN_ROOT,
  parentOf,
} from "@palm/core/internal";
import { valueAt } from "@palm/merge/documents";
import type { InputFile } from "../agents/read";
import { readVariant } from "../hooks/dialect";
import { eventsIn } from "../hooks/layouts";
import { invocationOf, readHandlers, runsCode } from "../hooks/read";
import { renderHook } from "../hooks/render";
import { combine } from "../rendered";
import { isSourceFormat, parseConfig, parseLoaded, SOURCE_FORMATS, safeName } from "./formats";
import type { KindHandler, ReadContext } from "./handler";

const HOOK_SCRIPT = `#!/bin/sh
# Runs before each shell command, with the event as JSON on standard input.
# To block the command, print the reason to standard error and exit with 2.
cat >/dev/null
exit 0
`;

/** The key by which a hook file names a dialect that is not guessed. @beta */
export const DIALECT_KEY = "x-palm-dialect";

export const hook: KindHandler<Hook> = {
  form: "config",
  synonyms: [],
  entryKeys: [],
  options: ["loadOnce", "bridgeHooks"],
  conventions: [
    {
      shape: "hook",
      layoutKey: "hooks",
      holds: /\.json$/,
      anywhere: /^hooks([.-]\w+)?\.json$|^\w+[.-]hooks\.json$/,
      folders: ["hooks"],
      inFolder: /\.json$/,
      alone: /hooks.*\.json$/,
    },
  ],
  read(file, context) {
    const { variant, description } = variantIn(file, context);
    if (variant.handlers.length === 0) return [];
    const { path } = file;
    const declared = setNameOf(path);
    const name = hookName(declared ?? "");
    const entity: Hook = {
      kind: "hook",
      name,
      path,
      root: context.root ?? "",
      description,
      variants: [variant],
    };
    return [{ entity, notes: [], declared, invocations: hook.invocations(entity) }];
  },
  render: (entity, shared, setting) => combine(shared.map((one) => renderHook(entity, one, setting))),
  invocations: ({ variants }) =>
    variants.flatMap(({ format, handlers }) =>
      handlers.filter(runsCode).map((handler) => invocationOf(handler, format)),
    ),
  files: () => [],
  references: ({ variants }) =>
    variants.flatMap(({ handlers }) => handlers.flatMap(({ env = {} }) => Object.values(env))),
  template(name) {
    const hooks = [{ type: "command", command: `sh "${PLUGIN_ROOT}/hooks/${name}/run.sh"` }];
    return {
      [`hooks/${name}/hooks.json`]: jsonText({ hooks: { PreToolUse: [{ matcher: "Bash", hooks }] } }),
      [`hooks/${name}/run.sh`]: HOOK_SCRIPT,
    };
  },
};

function variantIn(
  file: InputFile,
  { format, formats, load, config, root = "", likeliest }: ReadContext,
): { variant: HookVariant; description?: string } {
  const { path } = file;
  const inDialect = (id: string, events: Json | undefined): HookVariant => {
    const dialect = formats.find((target) => target.id === id)?.hooks;
    return { format: id, path, handlers: readHandlers(events, dialect?.timeoutPerSecond) };
  };
  if (format && load?.container)
    return { variant: inDialect(format.id, valueAt(parseLoaded(file, load.container), load.container.at)) };
  // Authors write `[]` for no hooks.
  const data = config ?? (/^\s*\[\s*\]\s*$/.test(decode(file.bytes)) ? {} : parseConfig(file));
  const written = eventsIn(data);
  // In a manifest, the events may be wrapped once more.
  const events = isObject(written?.hooks) ? written.hooks : written;
  const stated = format?.id ?? asText(data[DIALECT_KEY]);
  const words = path.slice(root.length).split(/[^a-z]+/);
  const named = SOURCE_FORMATS.find(({ id }) => words.includes(id))?.id;
  return {
    variant: stated
      ? inDialect(stated, events)
      : readVariant(events, path, SOURCE_FORMATS, named ?? likeliest),
    description: asText(data.description),
  };
}

/** The name of a set that stands by itself, as `hooks/lint/hooks.json` and `hooks/lint.json` do. @beta */
export function setNameOf(path: string): string | undefined {
  const folder = parentOf(path);
  if (baseOf(parentOf(folder)) === "hooks" && !isSourceFormat(baseOf(folder))) return baseOf(folder);
  const stem = baseOf(path)
    .replace(/\.json$/, "")
    .replace(/^hooks[.-]?|[.-]hooks$/, "");
  const isGeneric = /^(settings|plugin|marketplace|v\d+|)$/.test(stem) || !path.endsWith(".json");
  return isGeneric || isSourceFormat(stem) ? undefined : stem;
}

/** A hook set's name as palm installs it. @beta */
export function hookName(written: string): string {
  return safeName(written) || "hooks";
}
