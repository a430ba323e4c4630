/** What the address of a page on a git host says. */
export interface Link {
  /** The URL to clone. */
  url: string;
  /** Undefined for a repository's front page. */
  place?: LinkPlace;
}

/** A file or folder at some ref. Most hosts join the two, and only the repository's refs can tell them apart. */
export type LinkPlace = { refAndPath: string; ref?: string } | { ref?: string; path: string };

interface LinkForm {
  /** Matches `host/path`. Its groups are passed to `read`. */
  pattern: RegExp;
  read(groups: string[], query: URLSearchParams): { repository: string; place?: LinkPlace };
}

function joined([repository = "", refAndPath = ""]: string[]): ReturnType<LinkForm["read"]> {
  return { repository, place: refAndPath ? { refAndPath: shortRef(decodePath(refAndPath)) } : undefined };
}

/** The first that fits counts. Hosts are known by the shape of their links, since each can run under any name. */
const FORMS: readonly LinkForm[] = [
  // GitHub's raw files. Enterprise serves them from a subdomain, or from below /raw.
  {
    pattern: /^raw\.githubusercontent\.com\/([^/]+\/[^/]+)\/(.+)/,
    read: ([name, rest = ""]) => joined([`github.com/${name}`, rest]),
  },
  {
    pattern: /^(?:raw\.([^/]+)|([^/]+)\/raw)\/([^/]+\/[^/]+)\/((?!tree\/|blob\/)[^/]+\/.+)/,
    read: ([above, host, name, rest = ""]) => joined([`${above ?? host}/${name}`, rest]),
  },
  // GitLab.
  { pattern: /^(.+?)\/-\/(?:tree|blob|raw|blame|commits?|tags|releases)(?:\/(.+))?$/, read: joined },
  // Azure DevOps: a page, and a download.
  {
    pattern: /^(.+?\/_git\/[^/]+)(?:\/commit\/(\w+))?$/,
    read: ([repository = "", commit], query) => ({
      repository,
      place: placeOf(commit ?? query.get("version")?.replace(/^G[BTC]/, ""), query.get("path")),
    }),
  },
  {
    pattern: /^(.+?)\/_apis\/git\/repositories\/([^/]+)\/items(\/.*)?$/i,
    read: ([project, name, path = ""], query) => ({
      repository: `${project}/_git/${name}`,
      place: placeOf(
        query.get("versionDescriptor.version") ?? query.get("versionDescriptor[version]"),
        query.get("path") ?? query.get("scopePath") ?? decodePath(path),
      ),
    }),
  },
  // Bitbucket Data Center, whose clone URL is not the page's.
  {
    pattern: /^(.+?)\/(projects|users)\/([^/]+)\/repos\/([^/]+)(?:\/(?:browse|raw)(\/.*)?)?$/,
    read: ([host, group, owner = "", name, path = ""], query) => ({
      repository: `${host}/scm/${group === "users" ? "~" : ""}${owner.toLowerCase()}/${name}.git`,
      place: placeOf(query.get("at"), decodePath(path)) ?? { path: "" },
    }),
  },
  // Gitea, GitHub and Bitbucket Cloud. Bitbucket puts a commit in the path when the branch, in `at`, has a slash.
  {
    pattern:
      /^([^/]+\/[^/]+\/.+?)\/(?:(?:src|raw|media|blame|commits)\/(?:branch|tag|commit)|tree|blob|raw|blame|src|commits?|releases\/tag)\/(.+)/,
    read: ([repository = "", rest = ""], query) => ({
      repository,
      place: { refAndPath: shortRef(decodePath(rest)), ref: query.get("at") ?? undefined },
    }),
  },
  // GitHub's archives, and the pages about a repository. Elsewhere such a path may be a repository's own.
  { pattern: /^(github\.com\/[^/]+\/[^/]+)\/archive\/(.+)\.(?:zip|tar\.gz)$/, read: joined },
  {
    pattern: /^(github\.com\/[^/]+\/[^/]+)\/(?:releases|tags|branches|pulls?|issues|wiki|actions)(?:\/.*)?$/,
    read: joined,
  },
  { pattern: /^(bitbucket\.org\/[^/]+\/[^/]+)\/src$/, read: joined },
];

/** Reads an HTTP URL that holds no login and no fragment. Its query is never part of the result. */
export function readLink(text: string): Link {
  const [, scheme = "", location = "", query] = /^(https?:\/\/)([^?]*)(.*)/s.exec(text) ?? [];
  const page = location.replace(/^www\.(?=github\.com\/)/, "");
  for (const { pattern, read } of page.endsWith(".git") ? [] : FORMS) {
    const groups = pattern.exec(page.replace(/\/$/, ""))?.slice(1);
    const { repository, place } = groups ? read(groups, new URLSearchParams(query)) : {};
    if (repository) return { url: scheme + repository, place };
  }
  return { url: scheme + page };
}

function placeOf(ref: string | null | undefined, path: string | null): LinkPlace | undefined {
  if (!ref && !path) return undefined;
  return { ref: ref ? shortRef(ref) : undefined, path: path?.replace(/^\/|\/$/g, "") ?? "" };
}

function shortRef(text: string): string {
  return text.replace(/^refs\/(?:heads|tags)\//, "");
}

export function decodePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
