import {
  asText,
  baseOf,
  groupBy,
  type HookVariant,
  isObject,
  isSafeName,
  PalmError,
  parentOf,
  portableName,
  sortBy,
  uniqueBy,
} from "@palm/core/internal";
import { eventsIn, readVariant, runsCode, type Target } from "@palm/targets";
import { parseConfig } from "./config";
import { type Candidate, newOffer, type Offer } from "./offer";
import type { Plugin } from "./plugins/plugin";

type Formats = readonly Target[];

interface HookFile extends Candidate {
  variant?: HookVariant;
  description?: string;
  problem?: PalmError;
}

/** One offer per hook set. A plugin's files for several harnesses are variants of one set, named after the plugin. */
export function readHookSets(
  candidates: readonly Candidate[],
  contents: ReadonlyMap<string, Uint8Array>,
  names: { pluginAt(root: string): Plugin | undefined; source: string; formats: Formats },
): Offer[] {
  const files = candidates.flatMap((candidate) =>
    readHookFile(candidate, contents.get(candidate.file), names.pluginAt(candidate.home), names.formats),
  );
  return [...groupBy(files, (file) => `${file.home}\n${ownName(file, names.formats) ?? ""}`).values()].map(
    (set) => {
      const [main = set[0], ...others] = sortBy(set, (file) => precedence(file, names.formats));
      const { home: root, file: path, description, problem, isSecondary } = main;
      const plain =
        ownName(main, names.formats) ?? names.pluginAt(root)?.name ?? baseOf(root || names.source);
      const name = isSafeName(plain) ? plain : portableName(plain) || "hooks";
      // Beside a plugin's hooks, a harness's settings file is the repository's own set-up.
      const files = [main, ...others.filter(({ file }) => isSecondary || baseOf(file) !== "settings.json")];
      const variants = mergeVariants(files);
      const isProgram = variants.some(({ handlers }) => handlers.some(runsCode));
      const content = {
        entity: { kind: "hook" as const, name, path, root, description, variants },
        notes: [],
      };
      const copies = files.slice(1).map(({ file }) => file);
      const broken = problem ?? files.find((file) => !file.isSecondary && file.problem)?.problem;
      return newOffer({
        kind: "hook",
        name,
        path,
        root,
        copies,
        description,
        isProgram,
        isUnlisted: isSecondary,
        content,
        problem: broken,
      });
    },
  );
}

/** Two files that a plugin declares for one harness both apply. Of two that only lie there, the first does. */
function mergeVariants(files: readonly HookFile[]): HookVariant[] {
  const read = files.flatMap(({ variant, declaredFor }) => (variant ? [{ variant, declaredFor }] : []));
  return [...groupBy(read, ({ variant }) => variant.format).values()].map(([first, ...rest]) => {
    const more = rest
      .filter(({ declaredFor }) => declaredFor === first.variant.format)
      .flatMap(({ variant }) => variant.handlers);
    return {
      ...first.variant,
      handlers: uniqueBy([...first.variant.handlers, ...more], (handler) => JSON.stringify(handler)),
    };
  });
}

function readHookFile(
  candidate: Candidate,
  bytes: Uint8Array | undefined,
  plugin: Plugin | undefined,
  formats: Formats,
): HookFile[] {
  const { file, declaredFor } = candidate;
  const config = parseConfig(file, bytes);
  if (config instanceof PalmError)
    return /hooks/.test(baseOf(file)) ? [{ ...candidate, problem: config }] : [];
  const entry = plugin?.manifests.find((manifest) => manifest.path === file)?.data;
  const written = eventsIn(entry ?? config);
  // In a manifest, the events may be wrapped once more.
  const events = isObject(written?.hooks) ? written.hooks : written;
  const hint =
    targetNamedIn(candidate, formats) ??
    (baseOf(file) === "hooks.json" ? plugin?.manifests.find(({ format }) => format)?.format : declaredFor);
  const variant = readVariant(events, file, formats, hint);
  return variant.handlers.length > 0
    ? [{ ...candidate, variant, description: asText(config.description) }]
    : [];
}

function targetNamedIn({ file, home }: Candidate, formats: Formats): string | undefined {
  const words = file.slice(home.length).split(/[^a-z]+/);
  return formats.find(({ id }) => words.includes(id))?.id;
}

/** The name of a set that stands by itself, as `hooks/lint/hooks.json` and `hooks/lint.json` do. */
function ownName(candidate: Candidate, formats: Formats): string | undefined {
  const { file, declaredFor } = candidate;
  const folder = parentOf(file);
  const isTarget = (word: string): boolean => formats.some(({ id }) => id === word);
  if (declaredFor !== undefined) return undefined;
  if (baseOf(parentOf(folder)) === "hooks" && !isTarget(baseOf(folder))) return baseOf(folder);
  const stem = baseOf(file)
    .replace(/\.json$/, "")
    .replace(/^hooks[.-]?|[.-]hooks$/, "");
  return stem === "" || isTarget(stem) || /^(settings|plugin|marketplace|v\d+)$/.test(stem)
    ? undefined
    : stem;
}

/** The main file is the plain `hooks.json`, or else the one in the first target's dialect. */
function precedence({ file, isSecondary, variant }: HookFile, formats: Formats): string {
  const rank = formats.findIndex(({ id }) => id === variant?.format);
  return [
    Number(isSecondary),
    Number(baseOf(file) !== "hooks.json" || isSecondary),
    String(rank).padStart(2, "0"),
    file,
  ].join(" ");
}
