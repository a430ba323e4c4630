import { groupBy } from "@palm/core/internal";
import { parse, type SemVer } from "semver";

export interface VersionTag {
  tag: string;
  /** The package that the tag names: `kit` for `kit@1.2.0`. Empty for `v1.2.0`. */
  family: string;
  version: SemVer;
}

const PACKAGE_TAG = /^(.{1,100}?)(?:@v?|[-/]v)(\d{1,16}\.\d{1,16}\.\d.{0,100})$/;
const FIRST_VERSION = /^(?:0\.0\.\d+|0\.1\.0|1\.0\.0)$/;

export function readTag(tag: string): VersionTag | undefined {
  const [, family = "", rest = tag] = (parse(tag) ? undefined : PACKAGE_TAG.exec(tag)) ?? [];
  const version = parse(rest);
  return version ? { tag, family, version } : undefined;
}

/** The tags that are versions of the repository itself, newest first. */
export function versionTags(tags: Iterable<string>): VersionTag[] {
  const all = [...tags].flatMap((tag) => readTag(tag) ?? []).sort((a, b) => b.version.compare(a.version));
  const main = mainFamily(all.filter(({ version }) => version.prerelease.length === 0));
  return all.filter(({ family }) => family === "" || family === main);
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
