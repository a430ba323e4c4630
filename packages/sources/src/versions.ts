import { baseOf, foldersAbove, groupBy, unique } from "@palm/core/internal";
import { parse, type SemVer, satisfies, validRange } from "semver";

export interface VersionTag {
  tag: string;
  /** The package that the tag names: `kit` for `kit@1.2.0`. Empty for `v1.2.0`. */
  family: string;
  version: SemVer;
}

const PACKAGE_TAG = /^(.{1,100}?)(?:@v?|(?:--?|\/)v)(\d{1,16}\.\d{1,16}\.\d.{0,100})$/;
const FIRST_VERSION = /^(?:0\.0\.\d+|0\.1\.0|1\.0\.0)$/;

export function readTag(tag: string): VersionTag | undefined {
  const [, family = "", rest = tag] = (parse(tag) ? undefined : PACKAGE_TAG.exec(tag)) ?? [];
  const version = parse(rest);
  return version ? { tag, family, version } : undefined;
}

/** Every tag that is a version of something, newest first. */
export function versionTags(tags: Iterable<string>): VersionTag[] {
  return [...tags].flatMap((tag) => readTag(tag) ?? []).sort((a, b) => b.version.compare(a.version));
}

export const isRelease = ({ version }: VersionTag): boolean => version.prerelease.length === 0;

/** One package's versions. The plain tags, whose family is empty, go with those of the repository's main package. */
export function versionsOf(all: readonly VersionTag[], family: string): VersionTag[] {
  const own = ["", mainFamily(all.filter(isRelease))];
  return all.filter((tag) => (own.includes(family) ? own : [family]).includes(tag.family));
}

/** The package that a folder is, or lies in: `a`, `@acme/a` or `packages/a` for `packages/a/skills`. */
export function familyOfFolder(all: readonly VersionTag[], folder: string): string | undefined {
  const families = unique(all.map(({ family }) => family)).filter(Boolean);
  const deepestFirst = [folder, ...foldersAbove(folder)].sort((a, b) => b.length - a.length);
  return deepestFirst.flatMap((path) => [
    ...families.filter((family) => family === path),
    ...families.filter((family) => baseOf(family) === baseOf(path)),
  ])[0];
}

/**
 * The package whose tags stand for the repository: its only one, or the one that took over the numbering of the plain
 * tags. A listing of refs has no dates, so only the numbers can show that. A side package starts at a first version.
 */
function mainFamily(newestFirst: readonly VersionTag[]): string | undefined {
  const families = [...groupBy(newestFirst, ({ family }) => family).values()];
  const lastPlain = newestFirst.find(({ family }) => family === "");
  if (!lastPlain) return families.length === 1 ? families[0]?.[0].family : undefined;
  const successors = families.filter((releases) => {
    const { version } = releases.at(-1) ?? releases[0];
    return version.compare(lastPlain.version) >= 0 && !FIRST_VERSION.test(version.version);
  });
  return successors.sort((a, b) => b.length - a.length)[0]?.[0].family;
}

/** What a dependency's ref asks of a version. A tag asks for just its own, and a branch or a commit for none. */
export function rangeIn(ref: string): string | undefined {
  return (
    readTag(ref)?.version.version ??
    (/^[0-9a-f]{7,}$/i.test(ref) ? undefined : (validRange(ref) ?? undefined))
  );
}

export function isInAll(version: string, ranges: readonly string[]): boolean {
  return ranges.every((range) => satisfies(version, range));
}

/** A package's tags, newest first: its own, or with `orPlain` and for lack of those, the repository's. */
export function tagsOfPackage(tags: Iterable<string>, name: string, orPlain: boolean): VersionTag[] {
  const all = versionTags(tags);
  const own = all.filter(({ family }) => family === name);
  return own.length > 0 || !orPlain ? own : versionsOf(all, "");
}
