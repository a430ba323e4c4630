import leven from "leven";
import { compareText } from "./collections";

const MAX_NAME_LENGTH = 64;

/** The spelling that every harness accepts: lower-case letters, digits and single inner hyphens. */
export function portableName(name: string): string {
  const words = name
    .normalize("NFKD")
    .toLowerCase()
    .replaceAll("#", "-sharp-")
    .replaceAll("++", "pp")
    .replace(/\p{M}/gu, "")
    .split(/[^a-z0-9]+/);
  return words.filter(Boolean).join("-").slice(0, MAX_NAME_LENGTH).replace(/-$/, "");
}

/** Whether a name can be a file name on every system, and a word in a shell or a config, as it is. */
export function isSafeName(name: string): boolean {
  const isReservedOnWindows = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(name);
  return /^[A-Za-z0-9][\w.-]{0,127}$/.test(name) && !name.endsWith(".") && !isReservedOnWindows;
}

/** The candidates that a mistyped word most likely meant, best first. */
export function nearest(word: string, candidates: Iterable<string>, most = 3): string[] {
  const typed = word.toLowerCase().slice(0, 2 * MAX_NAME_LENGTH);
  const tolerance = Math.max(2, Math.floor(typed.length / 3));
  const score = (candidate: string): number => {
    const distance = leven(typed, candidate.toLowerCase());
    const isPart = typed.length > 2 && candidate.toLowerCase().includes(typed);
    return isPart ? Math.min(distance, tolerance) : distance;
  };
  return [...new Set(candidates)]
    .map((candidate) => ({ candidate, distance: score(candidate) }))
    .filter(({ distance }) => distance <= tolerance && distance < typed.length)
    .sort((a, b) => a.distance - b.distance || compareText(a.candidate, b.candidate))
    .slice(0, most)
    .map(({ candidate }) => candidate);
}

/** What is left of a name on a disk that ignores case and Unicode form. */
export function foldName(name: string): string {
  return name.normalize("NFC").toLowerCase();
}
