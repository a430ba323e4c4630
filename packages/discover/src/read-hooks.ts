import {
  attempt,
  baseOf,
  groupBy,
  type Hook,
  type HookVariant,
  PalmError,
  parentOf,
  sortBy,
  uniqueBy,
} from "@palm/core/internal";
import { hookName, readAs, runsCode, SOURCE_FORMATS, setNameOf } from "@palm/targets";
import { type Candidate, newOffer, type Offer } from "./offer";
import { fileIn, type Reader } from "./read-offer";

interface HookFile extends Candidate {
  variant?: HookVariant;
  description?: string;
  problem?: PalmError;
}

/** One offer per hook set. A plugin's files for several harnesses are variants of one set, named after the plugin. */
export function readHookSets(candidates: readonly Candidate[], reader: Reader): Offer[] {
  const files = candidates.flatMap((candidate) => readHookFile(candidate, reader));
  return [...groupBy(files, setOf).values()].map((set) => {
    const [main = set[0], ...others] = sortBy(set, precedence);
    const { home: root, file: path, description, problem, isSecondary } = main;
    const name = hookName(ownName(main) ?? reader.pluginAt(root)?.name ?? baseOf(root || reader.name));
    // Beside a plugin's hooks, a harness's settings file is the repository's own set-up.
    const files = [main, ...others.filter(({ file }) => isSecondary || baseOf(file) !== "settings.json")];
    const variants = mergeVariants(files);
    const base = { kind: "hook" as const, name, path, root, description };
    return newOffer({
      ...base,
      copies: files.slice(1).map(({ file }) => file),
      isProgram: variants.some(({ handlers }) => handlers.some(runsCode)),
      isUnlisted: isSecondary,
      content: { entity: { ...base, variants }, notes: [] },
      problem: problem ?? files.find((file) => !file.isSecondary && file.problem)?.problem,
    });
  });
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

function readHookFile(candidate: Candidate, { contents, pluginAt, formats }: Reader): HookFile[] {
  const { shape, file, home: root, declaredFor } = candidate;
  const manifests = pluginAt(root)?.manifests ?? [];
  const config = manifests.find(({ path }) => path === file)?.data;
  const likeliest =
    baseOf(file) === "hooks.json" ? manifests.find(({ format }) => format)?.format : declaredFor;
  const readings = attempt(() => readAs(fileIn(contents, file), { shape, formats, root, config, likeliest }));
  if (readings instanceof PalmError)
    return /hooks/.test(baseOf(file)) && !candidate.isCollected ? [{ ...candidate, problem: readings }] : [];
  return readings.map(({ entity }) => ({
    ...candidate,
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
