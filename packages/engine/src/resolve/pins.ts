import { AGAIN, nearest, PalmError, shortCommit, someOf } from "@palm/core/internal";
import type { Pin } from "@palm/lock";
import {
  defaultRef,
  latestRelease,
  needsPackageNames,
  type Refs,
  type Repository,
  rangesByPackage,
  resolveRef,
} from "@palm/sources/internal";
import type { Scope } from "../scope/scope";
import { isOfOtherFolder, packageNames } from "./package-tags";

/** A git source, and the pin that the lock has for it. */
export interface Followed {
  name: string;
  url: string;
  root: string;
  ref: string | undefined;
  locked?: Pin;
}

/** A source's ref leads nowhere. `instead` is one that does. */
export class MissingRef extends PalmError {
  constructor(
    source: string,
    message: string,
    readonly instead: string,
  ) {
    super("E_NOT_FOUND", message, { next: { run: "update", names: [source], to: instead } });
  }
}

export function isPinFor(pin: Pin | undefined, url: string, ref: string | undefined): pin is Pin {
  return pin !== undefined && pin.url === url && (ref ?? pin.ref) === pin.ref;
}

/** How messages name a pin: by its tag, or by the start of its commit. */
export function versionOf(pin: Pin | undefined): string | undefined {
  return pin && (pin.tag ?? shortCommit(pin.commit));
}

/** The newest commit that a source's ref allows. */
export async function newestPin(source: Followed, repository: Repository): Promise<Pin> {
  const { url, root, locked } = source;
  const refs = await repository.refs({ tip: source.ref === undefined ? "none" : undefined });
  const known = { root, tag: isPinFor(locked, url, source.ref) && source.ref ? locked.tag : undefined };
  const isUnclear = needsPackageNames(refs, source.ref, known);
  const clues = { ...known, names: isUnclear ? await packageNames(repository, refs, root) : [] };
  const release = isUnclear && source.ref === undefined ? latestRelease(refs, clues) : undefined;
  const isUnreleased = release !== undefined && (await isOfOtherFolder(repository, refs, root, release));
  const usual = isUnreleased ? refs.defaultBranch : defaultRef(refs, clues);
  const ref = refs.branches.size + refs.tags.size === 0 ? undefined : (source.ref ?? usual);
  if (ref === undefined) {
    const message = `${url} is empty: it has no commits. Push one, or name another source.`;
    throw new PalmError("E_SOURCE", message, { next: { run: "install", help: true } });
  }
  const resolved = resolveRef(refs, ref, clues);
  if (!resolved) throw missingRef({ ...source, ref }, refs);
  // No listing shows whether a commit is there, nor the rest of a short id.
  const commit =
    resolved.commit === ref.toLowerCase() ? await repository.fetch(resolved.commit) : resolved.commit;
  return { url, ref, tag: resolved.tag, commit };
}

/** Says why a ref leads nowhere. What the lock has shows whether it once did. */
export function missingRef(source: Followed, refs: Refs): MissingRef {
  const { name, url, ref = "", locked } = source;
  if (isPinFor(locked, url, ref)) return vanishedRef(source, locked, refs);
  const ranges = rangesByPackage(refs, ref);
  if (ranges[0]) {
    const message = `${name} tags each package by itself, so name the one that "${ref}" is for: ${someOf(ranges, 8)}.`;
    return new MissingRef(name, message, ranges[0]);
  }
  const names = [...refs.branches.keys(), ...[...refs.tags.keys()].reverse()];
  const [guess = refs.defaultBranch ?? names[0] ?? "HEAD"] = nearest(ref, names, 1);
  const message = `${name} has no tag, branch or version "${ref}". It has ${someOf(names, 8)}.`;
  return new MissingRef(name, message, guess);
}

function vanishedRef({ name, root }: Followed, { ref, tag, commit }: Pin, refs: Refs): MissingRef {
  const { defaultBranch = "HEAD" } = refs;
  const atCommit = (named: Refs["tags"]): string[] =>
    [...named.keys()].filter((one) => named.get(one) === commit);
  const missing = (cause: string, instead: string): MissingRef =>
    new MissingRef(name, `${name} ${cause}. To follow ${instead} instead:`, instead);
  if (tag === undefined) {
    const [renamed = defaultBranch] =
      refs.branches.get(defaultBranch) === commit ? [] : atCommit(refs.branches);
    return missing(`no longer has the branch ${ref}: it was renamed or deleted`, renamed);
  }
  if (tag === ref) {
    const instead = atCommit(refs.tags)[0] ?? latestRelease(refs, { root, tag }) ?? defaultBranch;
    return missing(`no longer has the tag ${tag}: it was deleted`, instead);
  }
  const cause = `no longer has a version in ${ref}: the tag ${tag} was deleted`;
  return missing(cause, defaultRef(refs, { root, tag }) ?? defaultBranch);
}

/** The error for a source whose ref is a commit that its repository does not have. */
export function missingCommitRef({ name, root, ref, locked }: Followed, refs: Refs): MissingRef {
  const instead = defaultRef(refs, { root }) ?? "HEAD";
  const cause =
    locked?.ref === ref ? "A force-push or a deleted branch took it away" : "No branch or tag leads to it";
  return new MissingRef(
    name,
    `${name} has no commit ${ref}. ${cause}. To follow ${instead} instead:`,
    instead,
  );
}

/** The error for a locked commit that has gone from its repository. Only an update gets past that. */
export function lostCommit({ call }: Scope, source: Followed, pin: Pin, refs: Refs): PalmError {
  const { name, root } = source;
  const now = resolveRef(refs, pin.ref, { root, tag: pin.tag });
  if (!now) return missingRef({ ...source, ref: pin.ref, locked: pin }, refs);
  if (pin.commit.startsWith(now.commit)) return missingCommitRef({ ...source, ref: pin.ref }, refs);
  const cause = pin.tag ? `the tag ${pin.tag} was moved or deleted` : `${pin.ref} was force-pushed`;
  const message = `${name} no longer has the locked commit ${shortCommit(pin.commit)}: ${cause}. To move to what it has now:`;
  const isDoneByUpdate =
    call.run === undefined || call.run === "update" || (call.run === "install" && !call.source);
  const update = { run: "update", names: [name], yes: call.yes };
  return new PalmError("E_NOT_FOUND", message, { next: isDoneByUpdate ? update : [update, AGAIN] });
}
