import { existsSync, readFileSync } from "node:fs";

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

/** Reads a trace that git is still writing. Undefined until git has had all the refs, and asks for a pack. */
export function followTrace(path: string): () => string | undefined {
  let trace: string | undefined;
  return () => {
    const text = trace === undefined && existsSync(path) ? readFileSync(path, "latin1") : "";
    if (/^packet: +[\w-]+> want /m.test(text)) trace = text;
    return trace;
  };
}
