import { baseOf } from "@palm/core/internal";
import { replaceTokens } from "../secrets";
import { isSecret } from "../values";
import { namesIdentifier } from "./names";
import { isLikelySecret } from "./shapes";
import { type Cleaning, cleanTypedText } from "./text";
import { isPrivateValue } from "./variables";

/** Programs for which `-p` is a package, a project, a port or a plain switch. */
const P_IS_NO_PASSWORD =
  /^(?:npx|bunx|pnpm|yarn|npm|uvx?|pipx|cargo|dotnet|docker|podman|compose|run|exec|dlx|node|deno|perl|python[\d.]*|tsc|pytest|mypy|git|make|mkdir|cp|ps|read|command|type|tmux|claude|copilot|gemini|codex)$/;

/** A port, a mapping of ports, a version, a path, a package or a sentence. */
const NO_PASSWORD = /^\d{1,5}(?:[.:]\d{1,5})*(?:\/\w+)?$|^[.~@]|^\/[^/]*\/|\.(?:json|toml|ya?ml|txt)$|\s/;

const SCRIPT_WORD = /[^\s"';&|()]+|[;&|\n]/g;

/** A command's words, with references in place of their secrets. */
export function cleanWords(words: readonly string[], cleaning: Cleaning): string[] {
  return words.map((word, index) => cleanWord(word, words.slice(Math.max(0, index - 8), index), cleaning));
}

/** One word of a command. `before` has the words that lead up to it. */
export function cleanWord(word: string, before: readonly string[], cleaning: Cleaning): string {
  const { refer, strictness, isShell } = cleaning;
  const previous = before.at(-1) ?? "";
  if (/^-[a-z]*c$/.test(previous) && /\s/.test(word)) return cleanScript(word, cleaning);
  const [, head = "", key = "", value = word] = keyedForm(word, before) ?? [];
  if (/\$?\{env:/.test(value) || (isShell && /[$`]/.test(value))) return cleanTypedText(word, cleaning);

  const isHeader = /^(?:-H|--header)$/.test(previous);
  const isVariable = isHeader || /^(?:-e|--env)$/.test(previous);
  const name = head ? key || "password" : flagBefore(word, before);
  const isPrivate =
    head && isVariable
      ? isPrivateValue(name, value, strictness)
      : isLikelySecret(name, value, strictness) || isSecret(name, value);
  if (!isPrivate)
    return namesIdentifier(name) && /^[\w-]+$/.test(value) ? word : cleanTypedText(word, cleaning);
  const isVendorToken = name === "" && replaceTokens(value, () => "") === "" && !isSecret(name, value);
  const isBearer = /^authorization$/i.test(key) && /Bearer $/i.test(head);
  return head + refer([isBearer || isVendorToken ? "token" : name.length > 2 ? name : "key"], value);
}

/** `name=value`, a header, or MySQL's `-ppassword`: what stays, the name, and the value. */
function keyedForm(word: string, before: readonly string[]): RegExpExecArray | null {
  if (/^(?:-H|--header)$/.test(before.at(-1) ?? ""))
    return /^(([\w-]{1,80}): ?(?:Bearer )?)(?!\/\/)(.+)$/is.exec(word);
  const attached = before.some((other) => /^(?:mysql|mariadb)/.test(baseOf(other)))
    ? /^(-p)()(.+)$/s.exec(word)
    : null;
  return attached ?? /^(([\w.-]{1,80})=)([^;=][^;]*)$/s.exec(word);
}

/** The name that the word before gives to a value. */
function flagBefore(word: string, before: readonly string[]): string {
  const flag = before.at(-1) ?? "";
  if (!/^--?[\w-]+$/.test(flag) || word.startsWith("-")) return "";
  if (flag !== "-p") return flag;
  const owner = baseOf(before.findLast((other) => !other.startsWith("-")) ?? "");
  const isOther = P_IS_NO_PASSWORD.test(owner) || /^(?:git|cargo|tmux)$/.test(before[0] ?? "");
  return isOther || NO_PASSWORD.test(word) ? flag : "password";
}

/** A shell's script, word by word. Its quotes stay as they are. */
export function cleanScript(script: string, cleaning: Cleaning): string {
  const inShell = { ...cleaning, isShell: true };
  let before: string[] = [];
  const byWord = script.replace(SCRIPT_WORD, (word) => {
    const cleaned = cleanWord(word, before, inShell);
    before = /^[;&|\n]$/.test(word) ? [] : [...before.slice(-7), word];
    return cleaned;
  });
  return byWord.replace(
    /(["'])[\w-]{1,80}(?:": ?"|: )[^"']{1,2000}|\b(?:Bearer|Basic|curl) [^\n]{1,2000}/g,
    (part) => cleanTypedText(part, inShell),
  );
}
