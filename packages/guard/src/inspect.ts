import { decode, FileError, type FilePosition, isBinary, type Note, warning } from "@palm/core/internal";
import { findSecrets } from "./secrets";
import { findHiddenCharacters } from "./unicode";

/** Scans a file that is about to be copied. Throws for what must not be copied, and notes the rest. */
export function inspectFile(path: string, bytes: Uint8Array): Note[] {
  // A model reads Markdown whatever stray bytes it holds, so a NUL must not switch the scan off.
  const text = isBinary(bytes) && !/\.(md|mdc|txt|toml)$/i.test(path) ? "" : decode(bytes);
  const onLine: Locate = (line) => [`${path}:${line}`, { path, line }];
  refuseSecrets(text, onLine);
  // The slash keeps a leading U+FEFF from passing for a byte order mark.
  return [...hiddenIn(text, onLine), ...hiddenIn(`/${path}`, () => [`The name of ${path}`, { path }])];
}

/** The same for what was parsed out of a file, where any character may have been an escape. Its lines are lost. */
export function inspectValue(path: string, value: unknown): Note[] {
  const text = JSON.stringify(value);
  const inFile: Locate = (_, word) => [path, { path, word }];
  refuseSecrets(text, inFile);
  return hiddenIn(text, inFile);
}

type Locate = (line: number, word?: string) => [where: string, position: FilePosition];

function refuseSecrets(text: string, locate: Locate): void {
  const [secret] = findSecrets(text);
  if (!secret) return;
  const [where, position] = locate(secret.line);
  throw new FileError("E_SECRET", `${where} holds a secret (${secret.name}).`, position);
}

function hiddenIn(text: string, locate: Locate): Note[] {
  return findHiddenCharacters(text).map(({ type, codePoint, line }) => {
    const [where, position] = locate(line, String.fromCodePoint(Number(codePoint.replace("U+", "0x"))));
    const found = `${where} holds ${codePoint}`;
    const details = { path: position.path, line: position.line };
    if (type === "invisible") return warning("hidden-unicode", `${found}, an invisible character.`, details);
    const message = `${found}, a ${type} character, which can hide text from a reviewer.`;
    throw new FileError("E_UNSAFE", message, position);
  });
}
