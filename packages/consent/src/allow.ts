import { helpFor, PalmError } from "@palm/core/internal";

/** One exact version of a program. */
export interface ProgramId {
  kind: string;
  name: string;
  source: string;
  hash: string;
}

const PIN = /^(\w+):([^@=]+)@(.+)=(?:sha256:)?([0-9a-f]{16,64})$/;

/** How `--allow-exec` names one exact program. */
export function pinOf({ kind, name, source, hash }: ProgramId): string {
  return `${kind}:${name}@${source}=${hash}`;
}

/** Reads `--allow-exec`, and gives a test for the programs that it allows. */
export function parsePins(pins: readonly string[]): (program: ProgramId) => boolean {
  const parsed = pins.map((text) => {
    const [, kind, name, source, digits] = PIN.exec(text) ?? [];
    if (digits) return { kind, name, source, prefix: `sha256:${digits}` };
    const form = "<kind>:<name>@<source>=sha256:<16 or more hex digits>";
    throw new PalmError(
      "E_USAGE",
      `--allow-exec takes ${form}, not "${text}". Run without it to get the exact line.`,
      helpFor("install"),
    );
  });
  return ({ kind, name, source, hash }) =>
    parsed.some(
      (pin) => pin.kind === kind && pin.name === name && pin.source === source && hash.startsWith(pin.prefix),
    );
}

/** A hash as messages show it. @beta */
export function shortHash(hash: string): string {
  return hash.slice(0, "sha256:".length + 8);
}
