import { type Kind, label } from "@palm/core/internal";
import { type Entry, isSameEntry } from "@palm/manifest";
import { withoutCredentials } from "@palm/sources/internal";
import type { WriteOptions } from "../context";
import { targetFlag, withAnswers } from "../hints";
import type { TypedSource } from "../resolve/typed-source";
import { parseSelector } from "../selector";
import type { Installing, Workspace } from "../workspace/workspace";

/** What to install from a source. */
export interface InstallRequest extends TypedSource, WriteOptions {
  /** Each a `[kind:]name` or a glob. */
  names?: readonly string[];
  all?: boolean;
  /** The targets of a new manifest, or else those to narrow these entries to. */
  targets?: readonly string[];
  as?: string;
  /** The subfolder of the project that these instructions are for. */
  at?: string;
  /** The folder for these skills, in a harness that sorts them into categories. */
  category?: string;
  /** For a plugin: the members to install, or to leave out. */
  only?: readonly string[];
  exclude?: readonly string[];
}

export function wordsOf({
  source,
  names = [],
  all,
  targets,
  as,
  at,
  category,
  sourceName,
  root,
  only,
  exclude,
}: InstallRequest): string[] {
  const options = {
    "--target": targets?.join(","),
    "--as": as,
    "--at": at,
    "--category": category,
    "--name": sourceName,
    "--root": root,
    "--only": only?.join(","),
    "--exclude": exclude?.join(","),
  };
  const flags = Object.entries(options).flatMap(([flag, value]) =>
    value === undefined ? [] : [flag, value],
  );
  return ["install", withoutCredentials(source), ...names, ...(all ? ["--all"] : []), ...flags];
}

export function answeredWords(request: InstallRequest): string[] {
  return withAnswers({ ...request, words: wordsOf(request) });
}

interface Decided {
  source: string;
  /** `typed` is the name that picked the entry, unless a glob or `--all` did. */
  picked: readonly { entry: Entry; typed: string | undefined }[];
  /** The manifest's. */
  targets: readonly string[];
}

export function installingOf({ manifest }: Workspace, request: InstallRequest, decided: Decided): Installing {
  // Once a run has made a manifest with its targets, naming them again would only narrow an entry.
  const laterTargets = manifest || request.dryRun ? request.targets : undefined;
  return {
    source: decided.source,
    forced: () => answeredWords({ ...request, force: true }),
    only(names, targets = laterTargets) {
      const { source, sourceName, root, at } = suitedTo(
        request,
        names.map((name) => parseSelector(name).kind),
      );
      return wordsOf({ source, sourceName, root, at, names, targets });
    },
    apart(entry, remedy) {
      const picked = decided.picked.find((one) => isSameEntry(one.entry, entry));
      const own = picked?.typed === undefined ? undefined : picked;
      const others = decided.picked.filter((one) => one !== own).map((one) => one.entry.kind);
      const first = {
        ...suitedTo(request, [picked?.entry.kind]),
        names: [label(entry)],
        all: false,
        as: picked && request.as,
      };
      const rest = {
        ...suitedTo(request, others),
        names: request.names?.filter((name) => name !== own?.typed),
      };
      return [
        // A first install would take the narrower targets for the project's.
        ...(remedy.targets && !manifest ? [["init", ...targetFlag(decided.targets)]] : []),
        answeredWords({ ...first, ...remedy }),
        ...(others.length > 0 ? [answeredWords({ ...rest, targets: laterTargets })] : []),
      ].map((words) => (request.dryRun ? [...words, "--dry-run"] : words));
    },
  };
}

/** Without the options that are refused unless one of these kinds is there to take them. */
function suitedTo(request: InstallRequest, kinds: readonly (Kind | undefined)[]): InstallRequest {
  return {
    ...request,
    ...(!kinds.includes("instruction") && { at: undefined }),
    ...(!kinds.includes("plugin") && { only: undefined, exclude: undefined }),
  };
}
