import {
  attempt,
  baseOf,
  groupBy,
  type Hook,
  type HookVariant,
  type Note,
  noteOf,
  PalmError,
  parentOf,
  quietly,
  sortBy,
  uniqueBy,
  warning,
} from "@palm/core/internal";
import {
  hookName,
  parseConfig,
  readAs,
  runsCode,
  SOURCE_FORMATS,
  setNameOf,
  timeoutNotes,
} from "@palm/targets";
import { type Candidate, newOffer, type Offer } from "./offer";
import { hookFaults } from "./plugins/faults";
import { fileIn, type Reader } from "./read-offer";

interface HookFile extends Candidate {
  variant?: HookVariant;
  description?: string;
  problem?: PalmError;
  stopsPlugin?: boolean;
  /** What is wrong in it and leaves the rest of use. */
  faults?: PalmError[];
}

/** One offer per hook set. A plugin's files for several harnesses are variants of one set, named after the plugin. */
export function readHookSets(candidates: readonly Candidate[], reader: Reader): Offer[] {
  const files = candidates.flatMap((candidate) => readHookFile(candidate, reader));
  return [...groupBy(files, setOf).values()].map((set) => {
    const [main = set[0], ...others] = sortBy(set, precedence);
    const { home: root, file: path, description, isSecondary } = main;
    const name = hookName(ownName(main) ?? reader.pluginsAt(root)[0]?.name ?? baseOf(root || reader.name));
    // Beside a plugin's hooks, a harness's settings file is the repository's own set-up, as is all that palm writes there.
    const isSetUp = (other: HookFile): boolean =>
      baseOf(other.file) === "settings.json" || (reader.isProject === true && other.isSecondary);
    const files = [main, ...others.filter((other) => isSecondary || !isSetUp(other))];
    const variants = mergeVariants(files);
    const base = { kind: "hook" as const, name, path, root, description };
    // A file for another harness that cannot be read leaves the main one of use.
    const failing = files.find(({ stopsPlugin }) => stopsPlugin) ?? main;
    const faults = files
      .filter((file) => file === main || !file.isSecondary)
      .flatMap((file) => [...(file.faults ?? []), ...(file.problem ? [file.problem] : [])]);
    return newOffer({
      ...base,
      copies: files.slice(1).map(({ file }) => file),
      isProgram: variants.some(({ handlers }) => handlers.some(runsCode)),
      isUnlisted: isSecondary,
      content: {
        entity: { ...base, variants },
        notes: [...faults.map(leftOut), ...variants.flatMap(timeoutNotes)],
      },
      problem: failing.problem,
      stopsPlugin: failing.stopsPlugin,
    });
  });
}

function leftOut(fault: PalmError): Note {
  const { path, line } = noteOf(fault);
  return warning("left-out", `Left out. ${fault.message}`, { path, line });
}

/** Two files that a plugin declares for one harness both apply. Of two that it does not declare, only the first does. */
function mergeVariants(files: readonly HookFile[]): HookVariant[] {
  const read = files.flatMap(({ variant, declaredFor }) => (variant ? [{ variant, declaredFor }] : []));
  return [...groupBy(read, ({ variant }) => variant.format)].map(([format, all]) => {
    const applying = all.filter(({ declaredFor }, index) => index === 0 || declaredFor === format);
    const handlers = applying.flatMap(({ variant }) => variant.handlers);
    return { ...all[0].variant, handlers: uniqueBy(handlers, (handler) => JSON.stringify(handler)) };
  });
}

function readHookFile(candidate: Candidate, { contents, pluginsAt, formats }: Reader): HookFile[] {
  const { shape, file, home: root, declaredFor } = candidate;
  const manifests = pluginsAt(root)[0]?.manifests ?? [];
  const config = manifests.find(({ path }) => path === file)?.data;
  const likeliest =
    baseOf(file) === "hooks.json" ? manifests.find(({ format }) => format)?.format : declaredFor;
  const readings = attempt(() => readAs(fileIn(contents, file), { shape, formats, root, config, likeliest }));
  if (readings instanceof PalmError)
    return /hooks/.test(baseOf(file)) && !candidate.isCollected ? [{ ...candidate, problem: readings }] : [];
  const [claude] = SOURCE_FORMATS;
  const isClaudes = likeliest === claude?.id && !candidate.isSecondary && config === undefined;
  const input = fileIn(contents, file);
  const found = isClaudes ? hookFaults(input, quietly(() => parseConfig(input)) ?? {}) : [];
  const guard = found.find(({ isGuard }) => isGuard);
  const problem = guard ?? (readings.length === 0 ? found[0] : undefined);
  if (problem) return [{ ...candidate, problem: problem.fault, stopsPlugin: problem.isGuard }];
  return readings.map(({ entity }) => ({
    ...candidate,
    faults: found.map(({ fault }) => fault),
    variant: (entity as Hook).variants[0],
    description: entity.description,
  }));
}

/** Two categories of a collection may each have a set of one name. */
function setOf(file: Candidate): string {
  return `${file.isCollected ? parentOf(file.file) : file.home}\n${ownName(file) ?? ""}`;
}

/** A file that a manifest declares is part of its plugin's set, whatever its name. */
function ownName({ file, declaredFor, isCollected }: Candidate): string | undefined {
  if (isCollected) {
    const stem = /^(hook|config|index)\.json$/.test(baseOf(file)) ? undefined : setNameOf(baseOf(file));
    return stem ?? baseOf(parentOf(file));
  }
  return declaredFor === undefined ? setNameOf(file) : undefined;
}

/** The main file is the plain `hooks.json`, or else the one in the first target's dialect. */
function precedence({ file, isSecondary, variant }: HookFile): string {
  const rank = SOURCE_FORMATS.findIndex(({ id }) => id === variant?.format);
  const isPlain = baseOf(file) === "hooks.json" && !isSecondary;
  return [Number(isSecondary), Number(!isPlain), String(rank).padStart(2, "0"), file].join(" ");
}
