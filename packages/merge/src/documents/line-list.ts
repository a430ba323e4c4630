import { type Json, lineEndOf } from "@palm/core/internal";
import { applyChange } from "./plan";
import type { DocumentChange, DocumentReader } from "./types";

/** A list of strings, one on each line. Blanks around a string are no part of it. */
export const readLineList: DocumentReader = (text) => {
  const value = listOrNothing(text.split("\n").flatMap((line) => itemOf(line) ?? []));
  return {
    value,
    splice: (change) => splice(text, change),
    expected: (change) => listOrNothing(applyChange(value, change)),
  };
};

function splice(text: string, change: DocumentChange): string {
  const eol = lineEndOf(text);
  // A missing final newline is lent for the edit, and taken back after it.
  const isUnended = text !== "" && !text.endsWith("\n");
  let index = 0;
  const kept = (isUnended ? text + eol : text).split(/(?<=\n)/).map((line) => {
    const item = itemOf(line);
    if (item === undefined) return line;
    if (change.kind !== "inside") return "";
    const own = change.changes.get(index++);
    if (!own) return line;
    return own.kind === "replace" ? line.replace(item, () => String(own.value)) : "";
  });
  const edited = [...kept, ...addedBy(change).map((item) => `${item}${eol}`)].join("");
  return isUnended ? edited.replace(/\r?\n$/, "") : edited;
}

function addedBy(change: DocumentChange): Json[] {
  if (change.kind === "inside") return [...change.added.values()];
  return change.kind === "replace" && Array.isArray(change.value) ? change.value : [];
}

function itemOf(line: string): string | undefined {
  const item = line.trim();
  return item === "" || item.startsWith("#") ? undefined : item;
}

/** There is no way to write an empty list. */
function listOrNothing(value: Json | undefined): Json | undefined {
  return Array.isArray(value) && value.length === 0 ? undefined : value;
}
