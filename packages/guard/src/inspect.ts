import { decode, FileError, isBinary, type Note, warning } from "@palm/core/internal";
import { findSecrets } from "./secrets";
import { findHiddenCharacters, mayHide } from "./unicode";

/** Scans a file that is about to be copied. Throws for what must not be copied, and notes the rest. */
export function inspectFile(path: string, bytes: Uint8Array): Note[] {
  // A model reads Markdown whatever stray bytes it holds, so a NUL must not switch the scan off.
  const text = isBinary(bytes) && !/\.(md|mdc|txt|toml)$/i.test(path) ? "" : decode(bytes);
  const [secret] = findSecrets(text);
  if (secret) {
    const { line, name } = secret;
    throw new FileError("E_SECRET", `${path}:${line} holds a secret (${name}).`, { path, line });
  }
  if (!mayHide(text) && !mayHide(path)) return [];
  return findHiddenCharacters(`${text}\n${path}`).map(({ type, codePoint, line }) => {
    const where = `${path}:${line} holds ${codePoint}`;
    if (type === "invisible")
      return warning("hidden-unicode", `${where}, an invisible character.`, { path, line });
    const message = `${where}, a ${type} character, which can hide text from a reviewer.`;
    throw new FileError("E_UNSAFE", message, { path, line });
  });
}
