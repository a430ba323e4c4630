import { withoutCommandSecrets } from "@palm/consent";
import { type Invocation, partsOf, REDACTED, type Server, shellWord, textOf } from "@palm/core";
import { referenceSecrets, replaceTokens } from "@palm/guard";
import { invocationsOfServer } from "@palm/targets";

/** Something that is safe to show, and the names of the literal secrets that were in it. */
interface Redacted {
  text: string;
  secrets: string[];
}

export function commandText({ type, command, args = [], env = {}, call }: Invocation): Redacted {
  const line =
    command === undefined ? `${type} ${call?.url ?? call?.tool ?? ""}` : [command, ...args].join(" ");
  const { text, secrets } = withoutCommandSecrets(line, env);
  return { text: hide(text, secrets), secrets };
}

export function serverText(original: Server): { commands: string[]; url?: string; secrets: string[] } {
  const { server, secrets } = referenceSecrets(original);
  return {
    commands: invocationsOfServer(server).map(({ type, command = "", args = [] }) => {
      const words = [command, ...args].map((word) => hide(word, secrets));
      return words.map((word) => (type === "stdio" && /\s/.test(word) ? shellWord(word) : word)).join(" ");
    }),
    url: server.url && hide(server.url, secrets),
    secrets,
  };
}

/** The references that stand for secrets would read as if the file had none. */
function hide(text: string, secrets: readonly string[]): string {
  const shown = partsOf(text).map((part) =>
    part.type === "variable" && secrets.includes(part.name) ? REDACTED : textOf(part),
  );
  return replaceTokens(shown.join(""), () => REDACTED);
}
