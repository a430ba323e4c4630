import { type ErrorCode, helpFor, type NextCommand, PalmError } from "@palm/core/internal";
import { withoutCredentials } from "../address";
import { GitFailure } from "./run";

const CAUSES: readonly { pattern: RegExp; code: ErrorCode; says: string; next?: NextCommand }[] = [
  {
    pattern: /No space left|Out of diskspace|File too large|Disk quota|Read-only file system/i,
    code: "E_IO",
    says: "could not be saved in palm's cache",
  },
  {
    pattern:
      /could not read (Username|Password)|Authentication failed|Permission denied \(|error: 40[13]|Access denied/i,
    code: "E_SOURCE",
    says: "needs a login, or does not exist. Check the name, or give git a credential helper or an SSH key",
  },
  {
    pattern: /not found|does not appear to be a git repository|does not exist|error: 404/i,
    code: "E_NOT_FOUND",
    says: "was not found. Check its spelling, and that you have access",
    ...helpFor("install"),
  },
  {
    pattern:
      /resolve (host|proxy)|connect|timed out|unreachable|unable to access|hung up|early EOF|RPC failed|Empty reply/i,
    code: "E_NETWORK",
    says: "is unreachable. Check the network, or use --offline",
  },
];

/** Says why talking to a repository failed: it is not there, it needs a login, or it cannot be reached. */
export function explainFailure(error: unknown, url: string): unknown {
  if (!(error instanceof GitFailure)) return error;
  if (error.isTimeout) return new PalmError("E_NETWORK", `${url} is unreachable: it stopped answering.`);
  const lines = withoutCredentials(error.message).split(/[\r\n]+/);
  const cause = CAUSES.find(({ pattern }) => lines.some((line) => pattern.test(line)));
  const reason = lines.find((line) => (cause?.pattern ?? /^(fatal|error):/).test(line)) ?? lines.at(-1);
  const message = `${url} ${cause?.says ?? "could not be fetched"}.\ngit: ${reason?.replace(/^fatal: /, "")}`;
  return new PalmError(cause?.code ?? "E_SOURCE", message, { next: cause?.next });
}
