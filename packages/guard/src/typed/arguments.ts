import { baseOf } from "@palm/core/internal";
import { replaceTokens } from "../secrets";
import { isSecret } from "../values";
import { namesIdentifier, soundsSecret } from "./names";
import { FILE_PATH, isComputed, isLikelySecret, isMistakenForSecret } from "./shapes";
import { type Cleaning, cleanTypedText } from "./text";
import { isPrivateValue } from "./variables";

/** Programs whose first word is a package, and for which `-p` is one too. */
const PACKAGE_RUNNER = /^(?:npx|bunx|pnpm|yarn|npm|uvx?|pipx|run|exec|dlx)$/;

/** Other programs for which `-p` and `-u` are no login, but a project, a port, a group or a plain switch. */
const TAKES_NO_LOGIN =
  /^(?:dotnet|docker|podman|compose|node|deno|perl|python[\d.]*|tsc|pytest|mypy|make|mvn|mkdir|cd|cp|ps|grep|rg|xargs|read|command|type|claude|copilot|gemini|codex)$/;

/** The same, in each of their subcommands. */
const NEVER_TAKES_LOGIN = /^(?:git|cargo|tmux|nx)$/;

/** A port, a mapping of ports, a version, a path, a package, an image or a sentence. */
const NO_PASSWORD = /^\d{1,5}(?:[.:]\d{1,5})*(?:\/\w+)?$|^[.~]|^[@/][^/]*\/|^[a-z.-]+\/[a-z:.-]+$|\s/;

/** What a project or a profile is called: `web`, `my-project`. */
const PROJECT_NAME = /^(?:[a-z]{1,5}|[a-z]+(?:-[a-z0-9]+)+)$/;

const USER_FLAG = /^(?:-u|--user(?:name)?)$/;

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
  const [, flag, joined = ""] = /^(--(?:env|header|user))=(?!-)(.+)$/s.exec(word) ?? [];
  if (flag) return `${flag}=${cleanWord(joined, [...before, flag], cleaning)}`;
  // As a login, `owner/repo@tag` would read `user/password@host`.
  if (PACKAGE_RUNNER.test(programOf(before)) && /^[\w.-]+\/[\w.-]+@[\w.-]+$/.test(word)) return word;
  const [, head = "", key = "", value = word] = keyedForm(word, before) ?? [];
  if (isComputed(value, isShell)) return cleanTypedText(word, cleaning);

  const isHeader = /^(?:-H|--header)$/.test(previous);
  const isVariable = isHeader || /^(?:-e|--env)$/.test(previous);
  const name = head ? key || "password" : flagBefore(word, before, strictness === "private");
  if (isMistakenForSecret(name, value)) {
    cleaning.onKept?.(name.replace(/^-+/, ""));
    return word;
  }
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

/** `name=value`, a header, a login, or MySQL's `-ppassword`: what stays, the name, and the value. */
function keyedForm(word: string, before: readonly string[]): RegExpExecArray | null {
  if (/^(?:-H|--header)$/.test(before.at(-1) ?? ""))
    return /^(([\w-]{1,80}): ?(?:Bearer )?)(?!\/\/)(.+)$/is.exec(word);
  const login =
    USER_FLAG.test(before.at(-1) ?? "") && takesLogin(before)
      ? /^([\w.@-]{1,80}:)()(?!\/\/|\d{1,5}$)(.+)$/s.exec(word)
      : null;
  // `node:node` is a user and a group.
  if (login && login[1] !== `${login[3]}:`) return login;
  const attached = before.some((other) => /^(?:mysql|mariadb)/.test(baseOf(other)))
    ? /^(-p)()(.+)$/s.exec(word)
    : null;
  return attached ?? /^(([\w.-]{1,80})=)([^;=][^;]*)$/s.exec(word);
}

/** The name that the word before gives to a value. */
function flagBefore(word: string, before: readonly string[], isPrivate: boolean): string {
  const flag = before.at(-1) ?? "";
  if (!/^--?[\w-]+$/.test(flag)) return "";
  // A password may start with a dash. The next flag would have only letters after it.
  if (word.startsWith("-")) return /^-[a-z]*[^a-z=_.-]/i.test(word) && soundsSecret(flag, word) ? flag : "";
  if (!/^-p$/i.test(flag)) return flag;
  const isProject = PROJECT_NAME.test(word) && !isPrivate && !before.some((other) => USER_FLAG.test(other));
  const isOther = !takesLogin(before) || isProject || NO_PASSWORD.test(word) || FILE_PATH.test(word);
  return isOther ? flag : "password";
}

/** The program or subcommand that the flags at the end of `before` belong to. */
function programOf(before: readonly string[]): string {
  return baseOf(before.findLast((other) => !other.startsWith("-")) ?? "");
}

function takesLogin(before: readonly string[]): boolean {
  const isOther = [PACKAGE_RUNNER, TAKES_NO_LOGIN].some((programs) => programs.test(programOf(before)));
  return !isOther && !before.slice(0, 2).some((other) => NEVER_TAKES_LOGIN.test(other));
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
    /(["'])[\w-]{1,80}(?:": ?"|: )[^"']{1,2000}|\b(?:Bearer|Basic|curl) [^\n]{1,2000}|(?<![\w.-])[\w.-]{1,80}=(?:'[^']{1,500}'|"[^"]{1,500}")/g,
    (part) => cleanTypedText(part, inShell),
  );
}
