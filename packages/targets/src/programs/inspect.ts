import {
  decode,
  FileError,
  type Handler,
  type Hook,
  info,
  mapValues,
  type Note,
  type Server,
} from "@palm/core/internal";
import {
  cleanText,
  createReferences,
  holdsSecret,
  inspectFile,
  inspectValue,
  type Refer,
  referenceSecrets,
  withoutMarked,
} from "@palm/guard/internal";
import { parseAgentFile } from "../agents/read";
import { mapHandlers } from "../hooks/read";
import { replaceRanges, scanShell, type Word } from "../shell/scan";

/** A hook or server with references in place of its secrets, and the variables that this took. @beta */
export function withoutSecrets(entity: Hook | Server): { entity: Hook | Server; variables: string[] } {
  if (entity.kind === "mcp") {
    const { server, variables } = referenceSecrets(entity);
    return { entity: server, variables };
  }
  const { refer, values } = createReferences();
  const clean = (handler: Handler, file: string): Handler => {
    const { command, env, headers = {}, call } = handler;
    // Nothing is expanded in these unless the hook's author listed the variable.
    const sent = [...Object.entries(headers), ["url", String(call?.url ?? "")] as const].find(
      ([name, value]) => holdsSecret(name, value),
    );
    if (sent)
      throw new FileError(
        "E_SECRET",
        `${file} holds a secret in a hook's ${sent[0]}. Write $NAME there, and list NAME in its allowedEnvVars.`,
        { path: file, word: `"${sent[0]}"` },
      );
    return {
      ...handler,
      ...(command && { command: cleanCommand(command, refer) }),
      ...(env && {
        env: mapValues(env, (value, name) => (holdsSecret(name, value) ? refer([name], value) : value)),
      }),
    };
  };
  return { entity: mapHandlers(entity, clean), variables: [...values.keys()] };
}

/** Says which variables now stand for secrets, if any do. @beta */
export function secretNotes(variables: readonly string[], about?: Pick<Note, "entity">): Note[] {
  const message = `Replaced a secret or placeholder with a reference to ${variables.join(", ")}.`;
  return variables.length > 0 ? [info("secret", message, about)] : [];
}

function cleanCommand(command: string, refer: Refer): string {
  const ranges = scanShell(command).words.flatMap((word) => {
    const cleaned = cleanPlainWord(word, refer);
    const [, assignment = "", rest = cleaned] = /^(\w+=)(.*)$/s.exec(cleaned) ?? [];
    return cleaned === word.value ? [] : [{ ...word, text: `${assignment}"${rest.replaceAll('"', '\\"')}"` }];
  });
  return replaceRanges(command, ranges);
}

/** Inline code is full of `key=value` that is no secret, so only plain words are looked at. */
export function cleanPlainWord({ value, before }: Word, refer: Refer): string {
  const flag = /^(--[\w-]+|-u)$/.test(before.at(-1) ?? "") ? `${before[0]} ${before.at(-1)} ` : "";
  return /[$`(){};\\]/.test(value) ? value : cleanText(flag + value, refer).slice(flag.length);
}

/** Frontmatter can spell any character as an escape, which a conversion would write out. So both forms are scanned. @beta */
export function inspectDocument(path: string, bytes: Uint8Array): Note[] {
  const notes = inspectFile(path, bytes);
  if (/\\[xuU][0-9a-fA-F]{2}/.test(decode(bytes)))
    inspectValue(path, parseAgentFile({ path, bytes }, "").data);
  return notes;
}

/** A hook's or server's definition is not copied, so it is scanned as a value, once its secrets have become references. @beta */
export function inspectConfig(entity: Hook | Server): Note[] {
  if (entity.kind === "mcp") return inspectValue(entity.path, withoutMarked(entity));
  const { variants, ...rest } = entity;
  return [
    ...inspectValue(entity.path, rest),
    ...variants.flatMap((variant) => inspectValue(variant.path, variant)),
  ];
}
