import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";

// `git fetch` is told a repository's refs, and prints them only in its trace of the protocol's packets.

const REF = /^packet: +fetch< ([0-9a-f]{40}) (\S+)(?: symref-target:(\S+))?(?: peeled:([0-9a-f]{40}))?$/gm;

/** The refs in such a trace, as `git ls-remote --symref` prints them. Undefined unless the server spoke version 2 of the protocol. */
export function listingIn(trace: string): string | undefined {
  if (!/^packet: +fetch> command=ls-refs$/m.test(trace)) return undefined;
  const lines = [...trace.matchAll(REF)].flatMap(([, id, name, target, peeled]) => [
    ...(target ? [`ref: ${target}\t${name}\n`] : []),
    `${id}\t${name}\n`,
    ...(peeled ? [`${peeled}\t${name}^{}\n`] : []),
  ]);
  // The trace escapes what is not ASCII, in a form that cannot always be read back.
  return lines.some((line) => line.includes("\\")) ? undefined : lines.join("");
}

/** A fetch's trace, while git is still writing it. */
export interface Trace {
  /** Makes git write it. */
  env: Record<string, string>;
  /** Undefined until git has had all the refs, and asks for a pack. */
  text(): string | undefined;
}

/** Gives `work` a trace in this folder, and deletes it afterwards. */
export async function withTrace<T>(folder: string, work: (trace: Trace) => Promise<T>): Promise<T> {
  const path = join(folder, "packets.txt");
  let whole: string | undefined;
  function text(): string | undefined {
    const soFar = whole === undefined && existsSync(path) ? readFileSync(path, "latin1") : "";
    if (/^packet: +[\w-]+> want /m.test(soFar)) whole = soFar;
    return whole;
  }
  try {
    return await work({ env: { GIT_TRACE_PACKET: path }, text });
  } finally {
    rmSync(path, { force: true });
  }
}
