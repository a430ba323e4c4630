import { type Server, stringsOf, unique } from "@palm/core/internal";
import { referenceSecrets, referenceTypedValues } from "@palm/guard/internal";
import { fixedText } from "./fields";
import type { RegistryLaunch } from "./launches";

/**
 * The `literal` marks that keep a publisher's own text, which is public however secret it looks: the version in
 * `token-mcp==1.0`, or an id in an address. No mark frees a placeholder, or a value of the user's.
 */
export function publicMarks({ fields, start }: RegistryLaunch, server: Server): string[] {
  const published = new Set([...fields.map(fixedText), ...(start?.words ?? [])]);
  const clean = (marks: readonly string[]): { server: Server; secrets: string[] } => {
    const typed = referenceTypedValues(
      { ...server, literal: [...(server.literal ?? []), ...marks] },
      "likely",
    );
    const settled = referenceSecrets(typed.server);
    return { server: settled.server, secrets: [...typed.secrets, ...settled.secrets] };
  };
  const cleaned = clean([]);
  const [written, replaced] = [stringsOf(server), stringsOf(cleaned.server)];
  const keys = Object.entries({ ...cleaned.server.env, ...cleaned.server.headers }).flatMap(([key, value]) =>
    cleaned.secrets.some((variable) => value.includes(`{${variable}}`)) ? key : [],
  );
  return unique([...keys, ...cleaned.secrets]).filter((mark) => {
    const freed = stringsOf(clean([mark]).server).flatMap((text, index) =>
      text === replaced[index] ? [] : (written[index] ?? []),
    );
    return freed.length > 0 && freed.every((text) => published.has(text));
  });
}
