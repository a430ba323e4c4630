import {
  type Invocation,
  partsOf,
  REDACTED,
  type Server,
  shellWord,
  textOf,
  unique,
  variableName,
} from "@palm/core/internal";
import {
  cleanText,
  findSecrets,
  referenceSecrets,
  referenceTypedValues,
  replaceTokens,
} from "@palm/guard/internal";
import { withoutCommandSecrets } from "@palm/targets";

/** Something that is safe to show, and the names of the literal secrets that were in it. */
interface Redacted {
  text: string;
  secrets: string[];
}

export function commandText({ type, command, args = [], env, headers, call }: Invocation): Redacted {
  const line =
    command === undefined ? `${type} ${call?.url ?? call?.tool ?? ""}` : [command, ...args].join(" ");
  // All that may be private is hidden, and only what has a sign of a secret is reported as one.
  const { text, secrets: hidden } = withoutCommandSecrets(line, {}, "strict");
  const { secrets } = withoutCommandSecrets(line, { ...env, ...headers }, "likely");
  // `withoutCommandSecrets` passes over inline code, for fear of breaking it. This text is only shown, never run.
  const shown = cleanText(hide(text, hidden), (words, value) => {
    if (value !== REDACTED) secrets.push(variableName(...words));
    return REDACTED;
  });
  return { text: shown, secrets: unique(secrets) };
}

export function serverText(original: Server): { commands: string[]; url?: string; secrets: string[] } {
  // Taken for one argument, the script `KEY=x node a.js` would be hidden whole, as that key's value.
  const scripts = original.args.map((arg, index, args) =>
    /^-[a-z]*c$/.test(args[index - 1] ?? "") && /\s/.test(arg) ? shellText(arg) : undefined,
  );
  const plain = { ...original, args: original.args.map((arg, index) => (scripts[index] ? "" : arg)) };
  const { server, secrets: hidden } = referenceTypedValues(plain, "strict");
  const likely = referenceTypedValues(plain, "likely");
  const secrets = [...likely.secrets, ...referenceSecrets(likely.server).secrets];
  const { command, args, url, headersCommand } = server;
  const words = [
    hide(command ?? "", hidden),
    ...args.map((arg, index) => scripts[index]?.text ?? hide(arg, hidden)),
  ];
  const launch = words.map((word) => (/\s/.test(word) ? shellWord(word) : word)).join(" ");
  const helper = headersCommand === undefined ? undefined : shellText(headersCommand);
  return {
    commands: command === undefined ? (helper ? [helper.text] : []) : [launch],
    url: url && hide(url, hidden),
    secrets: unique([...secrets, ...[...scripts, helper].flatMap((script) => script?.secrets ?? [])]),
  };
}

export function shellText(command: string): Redacted {
  return commandText({ type: "command", command });
}

/** Redacts the references that replaced secrets, since they would read as if the file held none. */
function hide(text: string, secrets: readonly string[]): string {
  const shown = partsOf(text).map((part) =>
    part.type === "variable" && secrets.includes(part.name) ? REDACTED : textOf(part),
  );
  return replaceTokens(shown.join(""), () => REDACTED);
}

/** The secrets that were found by their place, or else the tokens that show in the whole text. */
export function secretsShown(named: readonly string[], text: string): string[] {
  const names = named.length > 0 ? named : findSecrets(text).map(({ name }) => name);
  return names.map((name) => `${name}: ${REDACTED}`);
}
