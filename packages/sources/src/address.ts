import { helpFor, isSafePath, KINDS, PalmError, printable } from "@palm/core/internal";
import { decodePath, type LinkPlace, readLink } from "./links";

/** Where a source is, as typed on the command line or used as a key in `palm.yaml`. */
export type Address = GitAddress | { type: "folder"; path: string };

export interface GitAddress {
  type: "git";
  /** The key it gets in `palm.yaml` unless the user picks another. */
  name: string;
  /** Never holds credentials. */
  url: string;
  /** Whether the name alone gives the URL and root, as `owner/repo/dir` does. */
  isShorthand: boolean;
  root?: string;
  ref?: string;
  /** The URL as typed, when that held credentials. It is used for this run and never saved. */
  login?: string;
  /** For a link to a page of the repository: what that page shows. */
  place?: LinkPlace;
  /** Whether `ref` came from a `#` that may only point into a page, as `#readme` does. */
  mayBeAnchor?: boolean;
  /** What the text means if no repository is at `url`. A clone URL can have the shape of a link. */
  otherwise?: GitAddress;
}

const GITHUB = "https://github.com";
const FOLDER = /^(?:\.{1,2}(?:[/\\]|$)|[/~\\]|[A-Za-z]:[/\\])/;
const SHORTHAND = /^([A-Za-z0-9][\w-]*\/[\w.-]+?)(?:\.git)?(?:\/(.*))?$/;
const WITHOUT_SCHEME = /^[\w-]+(?:\.[\w-]+)+(?::\d+)?\/(?:[^/]+\/[^/]|[^/]+\.git$)/;
const URL_FORM = /^(?:(?:https?|ssh|git):\/\/(?:[^/]*@)?[\w[]|file:\/\/|\w[\w.-]*@\w[\w.-]*:(?![-:]))/;
/** A host from `~/.ssh/config`, or a prefix for `insteadOf`. A single letter would be a drive. */
const ALIAS_FORM = /^(?!(?:https?|ssh|file):)\w[\w.-]+:(?![-:]|\/\/)/;
const LINE_ANCHOR = /^(?:L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|lines-[\d:,]+|readme)$/;

/** Undefined when the text is no address, and so may be a name in `palm.yaml`. */
export function parseAddress(text: string): Address | undefined {
  if (isFolderAddress(text)) return { type: "folder", path: text };
  const [location = "", ...fragment] = text.split("#");
  const ref = fragment.join("#") || undefined;
  if (ref !== undefined) assertSafeRef(ref);

  const short = SHORTHAND.exec(location);
  if (short?.[1]) return { ...shorthand(short[1], short[2]), ref };
  if (WITHOUT_SCHEME.test(location)) {
    const address = webAddress(`https://${location}`, ref);
    return { ...address, ...onGitHub(address.url) };
  }
  if (!/^-|::|:\/\/|@[^@:]*:/.test(location) && !isAlias(location)) return undefined;
  const url = asGitSpellsIt(location);
  if (/^https?:/.test(url)) return webAddress(url, ref);
  // npm's `github:acme/kit` is also how an ssh alias looks.
  const otherwise = onGitHub(url.replace(/^github:/, `${GITHUB}/`));
  return { ...cloneAddress(url), ref, otherwise: otherwise && { ...otherwise, ref } };
}

/** `agent:backend/reviewer` has an alias's shape too, and is a name. */
function isAlias(text: string): boolean {
  return (
    ALIAS_FORM.test(text) && /\/|\.git$/.test(text) && !KINDS.some((kind) => text.startsWith(`${kind}:`))
  );
}

/** Drops the `git+` of npm and pip, which also allow a path straight after the host's colon. */
export function asGitSpellsIt(url: string): string {
  const plain = url.replace(/^git\+(?=(?:ssh|https?|file):\/\/)/, "").replace(/^ssh\+git:/, "ssh:");
  return plain.replace(/^ssh:\/\/((?:[\w.-]+@)?[\w.-]+:(?!\d*\/|\d+$)[^@]*)$/, "$1");
}

function cloneAddress(typed: string): GitAddress {
  const url = withoutCredentials(typed);
  assertSafeUrl(url);
  const name = url.split(/[/:]/).findLast((part) => part !== "" && part !== ".git") ?? "";
  const login = url === typed ? undefined : typed;
  return { type: "git", name: decodePath(name).replace(/\.git$/, ""), url, isShorthand: false, login };
}

function webAddress(typed: string, fragment: string | undefined): GitAddress {
  const [page = "", query] = typed.split(/\?(.*)/s);
  const asTyped = cloneAddress(page);
  const { url, place } = readLink(query ? `${asTyped.url}?${query}` : asTyped.url);
  const credentials = /^\w+:\/\/[^/]*@/.exec(page)?.[0];
  const address = cloneAddress(credentials ? url.replace(/^\w+:\/\//, () => credentials) : url);
  // Bitbucket Data Center points at a line with a bare number, which elsewhere is a range.
  const isLine = /\/browse\//.test(page) && /^[\d,-]+$/.test(fragment ?? "");
  const ref = isLine ? undefined : fragment;
  const isLink = url !== asTyped.url && !url.startsWith(`${GITHUB}/`);
  return {
    ...address,
    ...(place && onGitHub(url)),
    ref,
    place,
    mayBeAnchor:
      ref !== undefined &&
      (place !== undefined || LINE_ANCHOR.test(ref) || /\btab=/.test(query ?? "") || /\.md$/i.test(page)),
    otherwise: isLink ? { ...asTyped, ref: fragment } : undefined,
  };
}

function onGitHub(url: string): GitAddress | undefined {
  const short = url.startsWith(`${GITHUB}/`) ? SHORTHAND.exec(url.slice(GITHUB.length + 1)) : undefined;
  return short?.[1] ? shorthand(short[1], short[2]) : undefined;
}

export function shorthand(repository: string, folder: string | undefined): GitAddress {
  const root = folder?.replace(/\/$/, "") || undefined;
  const name = root ? `${repository}/${root}` : repository;
  if (!isSafePath(name))
    throw new PalmError("E_UNSAFE", `${name} leads out of its repository.`, helpFor("install"));
  return { type: "git", name, url: `${GITHUB}/${repository}`, isShorthand: true, root };
}

/** Drops a password, and over HTTP the user name too, since that is where tokens are typed. A raw link has one in its query. */
export function withoutCredentials(text: string): string {
  return text
    .replace(/\b([a-z+]{1,12}):\/\/([^/\s]*)@/gi, (_, scheme: string, login: string) => {
      return /ssh/i.test(scheme) ? `${scheme}://${login.split(":")[0]}@` : `${scheme}://`;
    })
    .replace(/(?<=[?&])(?:access_|private_)?token=[^&#\s]*&?/g, "");
}

/** Refuses what git would take for an option, or for a command to run. */
export function assertSafeUrl(url: string): void {
  if ((URL_FORM.test(url) || ALIAS_FORM.test(url)) && !/\p{Cc}|^\w+:\/\/-/u.test(url)) return;
  const message = `palm does not fetch ${printable(url)}. A URL starts with https://, ssh://, file:// or host:path.`;
  throw new PalmError("E_UNSAFE", message, helpFor("install"));
}

export function assertSafeRef(ref: string): void {
  if (/^-|\p{Cc}/u.test(ref))
    throw new PalmError("E_UNSAFE", `${printable(ref)} is not a ref.`, helpFor("install"));
}

/** Whether two URLs name one repository, apart from a trailing `.git` or slash. */
export function isSameRepository(a: string, b: string): boolean {
  const bare = (url: string): string => url.replace(/(?:\/?\.git)?\/?$/, "");
  return bare(a) === bare(b);
}

/** Whether a source is spelt as a folder, and so is no `owner/repo`. */
export function isFolderAddress(text: string): boolean {
  return FOLDER.test(text);
}

/**
 * A repository as `host/path`, the same for each way of spelling its URL. A file URL has only its path. Undefined for a
 * URL that git, curl and a server may each read in their own way.
 */
export function hostAndPath(url: string): string | undefined {
  const spelt = asGitSpellsIt(url);
  const [, host, rest = ""] =
    /^file:\/\/[^/]*()(\/.*)$/.exec(spelt) ??
    /^\w+:\/\/(?:[^/@]*@)?([^/:@]+)(?::\d*)?(\/.*)$/.exec(spelt) ??
    /^(?:[^/@:]*@)?([^/:@]+):(?!\/\/)(.*)$/.exec(spelt) ??
    [];
  const names = decodePath(rest).split("/").filter(Boolean);
  if (host === undefined || /[\\?#[]/.test(spelt) || names.some((name) => /^\.\.?$|\\/.test(name)))
    return undefined;
  const path = names.join("/").replace(/\/?\.git$/i, "");
  return host
    ? `${host.replace(/^(?:www|ssh)\.(?=github\.com)|\.$/gi, "")}/${path}`.toLowerCase()
    : `/${path}`;
}
