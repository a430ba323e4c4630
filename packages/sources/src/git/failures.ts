import { AGAIN, type ErrorCode, helpFor, type NextCommand, PalmError } from "@palm/core/internal";
import { withoutCredentials } from "../address";
import { type Exchange, mayAwaitLogin, withoutTrace } from "./exchange";
import type { GitFailure } from "./run";

/** Talking to a repository failed. `said` is all that git printed, which alone tells its failures apart. */
export class RemoteError extends PalmError {
  readonly isTransient: boolean;

  constructor(
    { code, next, isTransient = false }: Omit<Cause, "pattern" | "says">,
    message: string,
    readonly said = "",
  ) {
    super(code, message, { next });
    this.isTransient = isTransient;
  }
}

/** A repository that answers does not have this commit on any branch or tag. */
export class MissingCommit extends PalmError {
  constructor(url: string, commit: string) {
    super("E_NOT_FOUND", `${url} has no commit ${commit}.`);
  }
}

interface Cause {
  pattern: RegExp;
  code: ErrorCode;
  says: string;
  next?: NextCommand;
  /** Whether the same request may work a moment later. */
  isTransient?: boolean;
}

const WEB_PAGE: Cause = {
  pattern: /unable to update url base from redirection|not valid: .*is this a git repository/,
  code: "E_SOURCE",
  says: "answers with a web page, such as a sign-in page, and not as a git repository. Check that it is the clone URL, and sign in to the network or give git a login",
  next: AGAIN,
};

/** Older servers give out only the tips of refs, and the simplest ones cannot cut history short. */
export const REFUSED_REQUEST = /not our ref|unadvertised|support (?:--)?shallow|remote ref/;

/** The server turns the user away, and would do so whatever palm asked for. */
export const TURNED_AWAY =
  /(?:error:|HTTP(?: code)?|response) (?:40[137]|429|503)|rate limit|Authentication failed|could not read (?:Username|Password)/i;

/** The first that fits counts: git follows most causes with a line about the connection. */
const CAUSES: readonly Cause[] = [
  {
    pattern: /unknown option .(?:no-write-fetch-head|stdin|filter|symref)/,
    code: "E_SOURCE",
    says: "could not be fetched: palm needs git 2.29 or later. Install a newer git",
    next: AGAIN,
  },
  {
    pattern: /No space left|Out of diskspace|File too large|Disk quota|Read-only file system/i,
    code: "E_IO",
    says: "could not be saved in palm's cache",
  },
  { pattern: REFUSED_REQUEST, code: "E_SOURCE", says: "refused the request" },
  WEB_PAGE,
  {
    pattern: /(?:error:|HTTP|response) 429|rate limit/i,
    code: "E_NETWORK",
    says: "is limiting requests. Wait a while, or use --offline",
    isTransient: true,
  },
  {
    pattern: /(?:error:|HTTP(?: code)?|response) (?:5\d\d|408)|Fatal error: Server error/,
    code: "E_NETWORK",
    says: "has a server error. Wait a while, or use --offline",
    isTransient: true,
  },
  {
    pattern: /(?:error:|HTTP(?: code)?|response) 407/,
    code: "E_SOURCE",
    says: "lies behind a proxy that needs a login. Put yours in git's http.proxy",
    next: AGAIN,
  },
  {
    pattern:
      /could not read (Username|Password)|Authentication failed|Permission denied \(|(?:error:|HTTP) 40[13]|Access denied|credentials for \S+ not found|Authorization error/i,
    code: "E_SOURCE",
    says: "needs a login, or does not exist. Check the name, or give git a credential helper or an SSH key",
    next: AGAIN,
  },
  {
    pattern: /Host key verification failed/,
    code: "E_SOURCE",
    says: "has a host key that ssh does not trust. Connect once with ssh to check it",
    next: AGAIN,
  },
  {
    pattern: /SSL certificate problem|certificate verification failed|certificate subject name|x509: /i,
    code: "E_SOURCE",
    says: "has a certificate that git does not trust. Name your organisation's authority in git's http.sslCAInfo",
    next: AGAIN,
  },
  {
    pattern: /cannot run ssh|ssh: (?:command )?not found/,
    code: "E_SOURCE",
    says: "needs ssh, and there is none on the PATH. Install it",
    next: AGAIN,
  },
  {
    pattern: /not found|does not appear to be a git repository|does not exist|error: 404/i,
    code: "E_NOT_FOUND",
    says: "was not found. Check its spelling, and that you have access",
    ...helpFor("install"),
  },
  {
    pattern:
      /resolve (host|proxy)|Failed to connect|Couldn't connect|Connection refused|timed out|too slow|unreachable/i,
    code: "E_NETWORK",
    says: "is unreachable. Check the network, or use --offline",
  },
  {
    pattern:
      /hung up|early EOF|RPC failed|Empty reply|reset by peer|Connection (?:reset|closed|died)|(?:Recv|Send) failure|transfer closed|end of response|unexpected (?:disconnect|EOF)|non-properly terminated|SSL_ERROR_SYSCALL|not closed cleanly/i,
    code: "E_NETWORK",
    says: "dropped the connection. Check the network, or use --offline",
    isTransient: true,
  },
  {
    pattern: /connect|unable to access/i,
    code: "E_NETWORK",
    says: "is unreachable. Check the network, or use --offline",
  },
];

/** Says why talking to a repository failed. */
export function explainFailure(failure: GitFailure, url: string, exchange?: Exchange): RemoteError {
  if (failure.isTimeout) {
    const what =
      exchange && mayAwaitLogin(exchange)
        ? "did not answer, or its login was not finished in time"
        : "is unreachable: it stopped answering";
    return new RemoteError(
      { code: "E_NETWORK" },
      `${url} ${what}. PALM_GIT_TIMEOUT sets how long palm waits.`,
    );
  }
  const lines = withoutTrace(withoutCredentials(failure.message));
  const known = CAUSES.find(({ pattern }) => lines.some((line) => pattern.test(line)));
  const cause = known ?? (exchange?.gotWebPage ? WEB_PAGE : undefined);
  const reason = lines.find((line) => (known?.pattern ?? /^(fatal|error):/).test(line)) ?? lines.at(-1);
  const quoted = reason ? `\ngit: ${reason.replace(/^fatal: /, "").trim()}` : "";
  const message = `${url} ${cause?.says ?? "could not be fetched"}.${quoted}`;
  return new RemoteError(cause ?? { code: "E_SOURCE" }, message, lines.join("\n"));
}

/** git takes a web page for the listing of an empty repository. */
export function webPageError(url: string): RemoteError {
  return new RemoteError(WEB_PAGE, `${url} ${WEB_PAGE.says}.`);
}

/** Whether git failed with these words. */
export function gitSaid(error: unknown, words: RegExp): error is RemoteError {
  return error instanceof RemoteError && words.test(error.said);
}
