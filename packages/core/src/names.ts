import leven from "leven";
import { compareText } from "./collections";
import { encode } from "./text";

const MAX_NAME_LENGTH = 64;

/** A file name has at most 255 bytes, and needs room for an ending. */
const MAX_NAME_BYTES = 200;

/** A run of letters in a script other than Latin, with their marks. Letters that show as nothing are no part of it. */
const OTHER_SCRIPT = /((?:(?![\p{sc=Latin}\p{DI}])\p{L}(?:(?!\p{DI})\p{M})*)+)/u;

/** A name in lower-case letters, digits and single inner hyphens. Latin letters lose their accents; other scripts stay. */
export function portableName(name: string): string {
  if (!OTHER_SCRIPT.test(name)) return asciiName(name);
  const pieces = name.normalize("NFKC").toLowerCase().split(OTHER_SCRIPT);
  const letters = [
    ...hyphenated(pieces.map((piece, index) => (index % 2 ? piece : asAscii(piece))).join("")),
  ];
  const kept = letters.slice(0, MAX_NAME_LENGTH);
  while (encode(kept.join("")).length > MAX_NAME_BYTES) kept.pop();
  return kept.join("").replace(/-$/, "");
}

/** `portableName` without the letters of other scripts. It may be empty. */
export function asciiName(name: string): string {
  return hyphenated(asAscii(name)).slice(0, MAX_NAME_LENGTH).replace(/-$/, "");
}

/** For where only ASCII is allowed: `portableName` with other scripts' letters as code points, so that names stay apart. */
export function escapedName(name: string): string {
  const escaped = portableName(name).replace(
    /\P{ASCII}/gu,
    (letter) => `-u${letter.codePointAt(0)?.toString(16)}-`,
  );
  return asciiName(escaped);
}

function asAscii(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replaceAll("#", "-sharp-")
    .replaceAll("++", "pp")
    .replace(/\p{M}/gu, "")
    .replace(/[^a-z0-9]+/g, "-");
}

function hyphenated(text: string): string {
  return text.split("-").filter(Boolean).join("-");
}

/** Whether a name can be a file name on every system, and a word in a shell or a config, as it is. */
export function isSafeName(name: string): boolean {
  if (isPlainName(name)) return true;
  const masked = name.split(OTHER_SCRIPT).map((piece, index) => (index % 2 ? "z" : piece));
  return (
    isPlainName(masked.join("")) && name === name.normalize("NFC") && encode(name).length <= MAX_NAME_BYTES
  );
}

/** Whether a name is safe and all ASCII. */
export function isPlainName(name: string): boolean {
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

/** A server's or a tool's name as Claude Code and OpenCode put it in the name that the model calls. */
export const inToolName = (name: string): string => name.replace(/[^\w-]/g, "_");
