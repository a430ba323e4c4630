import type { Hook, Note, Server } from "@palm/core/internal";
import { decode } from "@palm/core/internal";
import { inspectFile, inspectValue, withoutMarked } from "@palm/guard/internal";
import { parseAgentFile } from "../agents/read";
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
