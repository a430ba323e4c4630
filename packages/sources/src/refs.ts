import { unique } from "@palm/core/internal";
import { satisfies, validRange } from "semver";
import type { LinkPlace } from "./links";
import { familyOfFolder, isRelease, readTag, type VersionTag, versionsOf, versionTags } from "./versions";

/** What a repository advertises. Tags and branches map to commits. */
export interface Refs {
  tags: Map<string, string>;
  branches: Map<string, string>;
  defaultBranch: string | undefined;
}

export interface Resolved {
  /** A full commit id, or the abbreviation that the ref gave. */
  commit: string;
  tag?: string;
}

/** What shows which package a source is, in a repository that tags each by itself. */
export interface PackageClues {
  /** The source's folder in the repository. */
  root?: string;
  /** What the manifests in that folder and above it call their packages, nearest first. */
  names?: readonly string[];
  /** The tag that it is at. */
  tag?: string;
}

/** Reads the output of `git ls-remote --symref`. */
export function parseRefs(listing: string): Refs {
  const refs: Refs = { tags: new Map(), branches: new Map(), defaultBranch: undefined };
  let head: string | undefined;
  for (const line of listing.split("\n")) {
    const [value = "", name = ""] = line.split("\t");
    if (value.startsWith("ref: ")) {
      if (name === "HEAD") refs.defaultBranch = value.slice("ref: refs/heads/".length);
    } else if (name === "HEAD") head = value;
    else if (name.startsWith("refs/heads/")) refs.branches.set(name.slice("refs/heads/".length), value);
    // An annotated tag comes twice, and the second line gives its commit.
    else if (name.startsWith("refs/tags/"))
      refs.tags.set(name.slice("refs/tags/".length).replace("^{}", ""), value);
  }
  const branches = [...refs.branches.keys()];
  if (!refs.branches.has(refs.defaultBranch ?? "")) {
    refs.defaultBranch =
      branches.find((branch) => refs.branches.get(branch) === head) ??
      branches.find((branch) => branch === "main" || branch === "master") ??
      branches[0];
  }
  return refs;
}

/** A tag wins over a branch, a branch over a commit, and a commit over a semver range. */
export function resolveRef(refs: Refs, ref: string, clues: PackageClues = {}): Resolved | undefined {
  const tagged = refs.tags.get(ref);
  if (tagged) return { commit: tagged, tag: ref };
  const tip = refs.branches.get(ref === "HEAD" ? (refs.defaultBranch ?? "") : ref);
  if (tip) return { commit: tip };
  if (/^[0-9a-f]{7,64}$/i.test(ref)) return { commit: ref.toLowerCase() };
  const [, family, range = ref] = /^(.+)@([^@]+)$/.exec(ref) ?? [];
  if (validRange(range) === null) return undefined;
  const all = versionTags(refs.tags.keys());
  const candidates = family ? all.filter((tag) => tag.family === family) : candidatesForRange(all, clues);
  const tag = candidates.find(({ version }) => satisfies(version, range))?.tag;
  return tag === undefined ? undefined : resolveRef(refs, tag);
}

/** A range that names no package means the plain tags where one fits, unless the source is at a package's tag. */
function candidatesForRange(all: readonly VersionTag[], clues: PackageClues): VersionTag[] {
  const current = readTag(clues.tag ?? "")?.family;
  const own = versionsOf(all, current || familyOf(all, clues));
  const plain = all.filter(({ family }) => family === "");
  return current || own.some((tag) => plain.includes(tag)) ? own : [...plain, ...own];
}

/** The package that a source's folder is. Empty for the repository itself. */
function familyOf(all: readonly VersionTag[], { root = "", names = [] }: PackageClues): string {
  return familyOfFolder(all, root) ?? names.find((name) => all.some(({ family }) => family === name)) ?? "";
}

/** Whether only a package's manifest can tell which tags a ref, or the lack of one, is about. */
export function needsPackageNames(
  refs: Refs,
  ref: string | undefined,
  { root = "", tag }: PackageClues,
): boolean {
  const all = versionTags(refs.tags.keys());
  const isRange =
    ref === undefined || (validRange(ref) !== null && !refs.tags.has(ref) && !refs.branches.has(ref));
  const isOpen = root !== "" && tag === undefined && familyOfFolder(all, root) === undefined;
  return isRange && isOpen && all.some(({ family }) => family !== "");
}

/** A range that fits only packages' tags, spelt for each of them: `a@^1` and `b@^1` for `^1`. */
export function rangesByPackage(refs: Refs, range: string): string[] {
  if (validRange(range) === null) return [];
  const fitting = versionTags(refs.tags.keys()).filter((tag) => tag.family && satisfies(tag.version, range));
  return unique(fitting.map(({ family }) => `${family}@${range}`)).sort();
}

/** The newest tag that is a version of the source and no pre-release. */
export function latestRelease(refs: Refs, clues: PackageClues = {}): string | undefined {
  return newestRelease(refs, clues)?.tag;
}

/** Whether the newest release is at another commit than the default branch. */
export function hasReleaseElsewhere(refs: Refs): boolean {
  const release = latestRelease(refs);
  return release !== undefined && refs.tags.get(release) !== resolveRef(refs, "HEAD")?.commit;
}

function newestRelease({ tags }: Refs, clues: PackageClues): VersionTag | undefined {
  const all = versionTags(tags.keys());
  return versionsOf(all, readTag(clues.tag ?? "")?.family ?? familyOf(all, clues)).find(isRelease);
}

/** False also where either tag is no version, or they are of different packages. */
export function isNewer(tag: string | undefined, than: string | undefined): boolean {
  const [one, other] = [readTag(tag ?? ""), readTag(than ?? "")];
  if (!one || !other || ![one.family, ""].includes(other.family)) return false;
  return one.version.compare(other.version) > 0;
}

/** A caret range on the newest release, else the default branch. Undefined for an empty repository. */
export function defaultRef(refs: Refs, clues: PackageClues = {}): string | undefined {
  const release = newestRelease(refs, clues);
  if (!release) return refs.defaultBranch;
  const { major, minor, patch } = release.version;
  const range = major === 0 && minor === 0 ? `^0.0.${patch}` : `^${major}.${minor}`;
  const isClear = !release.family || resolveRef(refs, range, { root: clues.root })?.tag === release.tag;
  return isClear ? range : `${release.family}@${range}`;
}

/** Tells the ref in a link from its path, as in `feature/x/skills/a`. */
export function splitPlace(refs: Refs, place: LinkPlace): { ref?: string; path: string } {
  if ("path" in place) return { ref: place.ref ?? refs.defaultBranch, path: place.path };
  const { refAndPath, ref: named } = place;
  const [ref = refAndPath.split("/")[0] ?? ""] = [...refs.branches.keys(), ...refs.tags.keys()]
    .filter((name) => `${refAndPath}/`.startsWith(`${name}/`))
    .sort((a, b) => b.length - a.length);
  // A link to an older commit of a branch stays with that commit.
  const isTip = named !== undefined && resolveRef(refs, named)?.commit.startsWith(ref);
  return { ref: isTip ? named : ref, path: refAndPath.slice(ref.length + 1) };
}
