import { satisfies, validRange } from "semver";
import { readTag, type VersionTag, versionTags } from "./versions";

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
export function resolveRef(refs: Refs, ref: string): Resolved | undefined {
  const tagged = refs.tags.get(ref);
  if (tagged) return { commit: tagged, tag: ref };
  const tip = refs.branches.get(ref === "HEAD" ? (refs.defaultBranch ?? "") : ref);
  if (tip) return { commit: tip };
  if (/^[0-9a-f]{7,64}$/i.test(ref)) return { commit: ref.toLowerCase() };
  if (validRange(ref) === null) return undefined;
  const tag = versionTags(refs.tags.keys()).find(({ version }) => satisfies(version, ref))?.tag;
  return tag === undefined ? undefined : resolveRef(refs, tag);
}

/** The newest tag that is a version and no pre-release. */
export function latestRelease(refs: Refs): string | undefined {
  return newestRelease(refs)?.tag;
}

function newestRelease({ tags }: Refs): VersionTag | undefined {
  return versionTags(tags.keys()).find(({ version }) => version.prerelease.length === 0);
}

/** False also where either tag is no version, or they are of different packages. */
export function isNewer(tag: string | undefined, than: string | undefined): boolean {
  const [one, other] = [readTag(tag ?? ""), readTag(than ?? "")];
  if (!one || !other || ![one.family, ""].includes(other.family)) return false;
  return one.version.compare(other.version) > 0;
}

/** A caret range on the newest release, else the default branch. Undefined for an empty repository. */
export function defaultRef(refs: Refs): string | undefined {
  const version = newestRelease(refs)?.version;
  if (!version) return refs.defaultBranch;
  const { major, minor, patch } = version;
  return major === 0 && minor === 0 ? `^0.0.${patch}` : `^${major}.${minor}`;
}

/** Splits `feature/x/skills/a` of a GitHub link into its ref and its folder. */
export function splitRefAndRoot(refs: Refs, path: string): { ref: string; root: string } {
  const names = [...refs.branches.keys(), ...refs.tags.keys()];
  const ref = names.find((name) => `${path}/`.startsWith(`${name}/`)) ?? path.split("/")[0] ?? "";
  return { ref, root: path.slice(ref.length + 1) };
}
