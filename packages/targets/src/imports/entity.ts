import {
  type Entity,
  type EntityFile,
  type Note,
  SOURCE_ROOT,
  someOf,
  truncate,
  warning,
} from "@palm/core/internal";
import { escapeRule } from "./rules";
import { escapeFolder } from "./skills";

/**
 * An entity whose text makes no harness import a file of the user's. Text that imports nothing keeps its bytes,
 * and so does a result that is passed in again. No harness imports from an agent's prompt.
 * @beta
 */
export function withoutImports(entity: Entity): { entity: Entity; notes: Note[] } {
  if (entity.kind === "instruction") {
    const rule = escapeRule(entity);
    return { entity: rule.entity, notes: importNotes(rule.imports) };
  }
  if (entity.kind !== "skill") return { entity, notes: [] };
  const { files, notes } = filesWithoutImports(entity.files);
  return { entity: notes.length > 0 ? { ...entity, files } : entity, notes };
}

/** The same for the files of a plugin that are copied beside an entity. @beta */
export function filesWithoutImports(original: readonly EntityFile[]): { files: EntityFile[]; notes: Note[] } {
  const { files, imports } = escapeFolder(original);
  return { files, notes: importNotes(imports) };
}

export function formatImports(imports: readonly string[]): string {
  const shortened = imports.map((word) => truncate(word.replace(`${SOURCE_ROOT}/`, ""), 60));
  return someOf(shortened, 3);
}

function importNotes(imports: string[]): Note[] {
  if (imports.length === 0) return [];
  const message = `Made ${formatImports(imports)} plain text, since a harness would send the model your file of that name.`;
  return [
    warning("repaired", message, {
      fields: imports,
      fix: "Put the word in backticks, or if it is meant as an import, put the file's text in its place.",
    }),
  ];
}
