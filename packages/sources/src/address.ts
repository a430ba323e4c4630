import { helpFor, isSafePath, PalmError, printable } from "@palm/core/internal";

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
  /** For a GitHub `/tree/` link: the ref and folder, which only the repository's refs can tell apart. */
  refAndRoot?: string;
}

const GITHUB = "https://github.com";
const FOLDER = /^(?:\.{1,2}(?:[/\\]|$)|[/~\\]|[A-Za-z]:[/\\])/;
const SHORTHAND = /^([A-Za-z0-9][\w-]*\/[\w.-]+?)(?:\.git)?(?:\/(.*))?$/;
const TREE_LINK = /^https:\/\/github\.com\/([\w-]+\/[\w.-]+)\/(?:tree|blob)\/([^?]+)/;
const URL_FORM = /^(?:(?:https?|ssh|git):\/\/(?:[^/]*@)?[\w[]|file:\/\/|\w[\w.-]*@\w[\w.-]*:(?![-:]))/;

/** Undefined when the text is no address, and so may be a name in `palm.yaml`. */
export function parseAddress(text: string): Address | undefined {
  if (isFolderAddress(text)) return { type: "folder", path: text };
  const [location = "", ...fragment] = text.split("#");
  const ref = fragment.join("#") || undefined;
  if (ref !== undefined) assertSafeRef(ref);

  const link = TREE_LINK.exec(location);
  if (link?.[1] && link[2]) {
    const refAndRoot = decodePath(link[2]).replace(/\/(SKILL\.md)?$/, "");
    return { ...shorthand(link[1], undefined), ref, refAndRoot };
  }
  const short = SHORTHAND.exec(location);
  if (short?.[1]) return { ...shorthand(short[1], short[2]), ref };
  if (!/^-|::|:\/\/|@[^@:]*:/.test(location)) return undefined;

  const url = withoutCredentials(location);
  assertSafeUrl(url);
  const name = url.split(/[/:]/).findLast((part) => part !== "" && part !== ".git") ?? "";
  const login = url === location ? undefined : location;
  return { type: "git", name: decodePath(name).replace(/\.git$/, ""), url, isShorthand: false, ref, login };
}

export function shorthand(repository: string, folder: string | undefined): GitAddress {
  const root = folder?.replace(/\/$/, "") || undefined;
  const name = root ? `${repository}/${root}` : repository;
  if (!isSafePath(name))
    throw new PalmError("E_UNSAFE", `${name} leads out of its repository.`, helpFor("install"));
  return { type: "git", name, url: `${GITHUB}/${repository}`, isShorthand: true, root };
}

/** Drops a password, and over HTTP the user name too, since that is where tokens are typed. */
export function withoutCredentials(text: string): string {
  return text.replace(/\b([a-z+]{1,12}):\/\/([^/\s]*)@/gi, (_, scheme: string, login: string) => {
    return scheme.toLowerCase() === "ssh" ? `${scheme}://${login.split(":")[0]}@` : `${scheme}://`;
  });
}

/** Refuses what git would take for an option, or for a command to run. */
export function assertSafeUrl(url: string): void {
  if (URL_FORM.test(url) && !/\p{Cc}|^\w+:\/\/-/u.test(url)) return;
  const message = `palm does not fetch ${printable(url)}. A URL starts with https://, ssh://, file:// or user@host:path.`;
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

function decodePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** Whether a source is spelt as a folder, and so is no `owner/repo`. */
export function isFolderAddress(text: string): boolean {
  return FOLDER.test(text);
}
