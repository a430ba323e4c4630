import { isObject, type Json, lineEndOf } from "@palm/core/internal";
import type { AST } from "toml-eslint-parser";
import { cannotSplice } from "../errors";
import { editInline, type InlineSyntax } from "../inline/edit";
import { indentOfLine, lineStop } from "../lines";
import type { DocumentChange, KeyPath, NestedChange, ValueChange } from "../types";
import { endOf, locateInline, type TomlPlace } from "./locate";
import {
  aboveHeader,
  applySplices,
  commentOf,
  insertion,
  lastLineBefore,
  removal,
  TOP,
  type TomlSplice,
} from "./splices";
import { writeInline, writeKey, writePair, writeSections } from "./write";

const LIST_ADVICE = "Write it as an inline list, since [[headers]] can hold only tables.";

export function editToml(text: string, file: string, root: TomlPlace, inside: NestedChange): string {
  const eol = lineEndOf(text);
  const splices: TomlSplice[] = [];
  // New sections go in after new keys, or a key at the same offset would land in the wrong table.
  const lateSplices: TomlSplice[] = [];
  const sectionsAtEnd: string[][] = [];
  const joinSections = (sections: string[][]) => sections.map((lines) => lines.join(eol)).join(eol + eol);

  /** `owner` is the nearest table that has a header, or the root. */
  const editTable = (place: TomlPlace, outer: TomlPlace, { changes, added }: NestedChange) => {
    const owner = place.section ? place : outer;
    for (const [key, change] of changes) {
      const child = place.children.get(key);
      if (child) editPlace(child, owner, change);
    }
    const addPair = pairAdder(text, place, owner, eol);
    for (const [key, value] of added) {
      const path = [...place.path, key];
      if (typeof key === "number") appendSection(place, path, value);
      // A header at the end of the file could only reach the last item of a list of tables.
      else if (isObject(value) && path.every((step) => typeof step === "string"))
        sectionsAtEnd.push(...writeSections(path, value));
      else if (isImpliedEarlier(place, owner))
        throw cannotSplice(file, place.path, "Give it a [header] of its own.");
      else splices.push(addPair(key, value));
    }
  };

  const appendSection = (list: TomlPlace, path: KeyPath, value: Json) => {
    const last = list.statements.at(-1);
    if (!last || !isObject(value)) throw cannotSplice(file, list.path, LIST_ADVICE);
    lateSplices.push(
      insertion(lineStop(text, endOf(last)), eol + eol + joinSections(writeSections(path, value))),
    );
  };

  const editPlace = (place: TomlPlace, owner: TomlPlace, change: DocumentChange) => {
    if (change.kind === "remove")
      for (const statement of place.statements) splices.push(removal(text, statement));
    else if (place.pair) splices.push(editPair(text, file, place.pair, change));
    else if (change.kind === "inside") editTable(place, owner, change);
    else replaceTable(place, owner, change.value);
  };

  const replaceTable = (place: TomlPlace, owner: TomlPlace, value: Json) => {
    const [first, ...rest] = place.statements;
    if (!first) return;
    for (const statement of rest) splices.push(removal(text, statement));
    const [start] = first.range;
    const key = place.path.at(-1);
    if (first.type === "TOMLKeyValue") {
      splices.push({ start, end: endOf(first), text: writePair(place.path.slice(owner.path.length), value) });
    } else if (isObject(value)) {
      const [[header, ...lines] = [], ...below] = writeSections(place.path, value);
      const written = joinSections([[header + commentOf(text, first), ...lines], ...below]);
      splices.push({ start, end: lineStop(text, endOf(first)), text: written });
    } else if (typeof key === "string") {
      const parent = { ...place, path: place.path.slice(0, -1), statements: [] };
      splices.push(removal(text, first), pairAdder(text, parent, owner, eol)(key, value));
    } else throw cannotSplice(file, place.path.slice(0, -1), LIST_ADVICE);
  };

  editTable(root, root, inside);
  if (sectionsAtEnd.length > 0) {
    const at = lastLineBefore(text, text.length);
    const isFirst = at === TOP && splices.length === 0;
    lateSplices.push(insertion(at, (isFirst ? eol : eol + eol) + joinSections(sectionsAtEnd)));
  }
  const edited = applySplices(text, [...splices, ...lateSplices], eol);
  // A first section has no empty line above it to take along, so the one below it goes.
  return text.startsWith("[") ? edited.replace(/^\r?\n(?=\[)/, "") : edited;
}

/** Adds lines after the last one of a table. A table without a header gets dotted keys in its owner. */
function pairAdder(text: string, table: TomlPlace, owner: TomlPlace, eol: string) {
  const pairs = (owner.section?.body ?? owner.statements).filter(({ type }) => type === "TOMLKeyValue");
  const neighbour = table.statements.findLast(({ type }) => type === "TOMLKeyValue") ?? pairs.at(-1);
  const last = neighbour ?? owner.section;
  const header = owner.statements[0]?.range[0];
  const top = () => (header === undefined ? lastLineBefore(text, text.length) : aboveHeader(text, header));
  const at = last ? lineStop(text, endOf(last)) : top();
  const lead = eol + (last ? indentOfLine(text, last.range[0]) : "");
  const prefix = table.path.slice(owner.path.length);
  return (key: string, value: Json) => insertion(at, lead + writePair([...prefix, key], value));
}

function editPair(text: string, file: string, pair: AST.TOMLKeyValue, change: ValueChange): TomlSplice {
  const [start, end] = pair.value.range;
  if (change.kind === "replace") return { start, end, text: writeInline(change.value) };
  const dialect: InlineSyntax = {
    text,
    file,
    value: writeInline,
    key: (key) => `${writeKey([key])} = `,
    style: (node) => ({
      eol: lineEndOf(text),
      space: " ",
      indent: () => `${indentOfLine(text, node.start)}  `,
    }),
  };
  return { start, end, text: editInline(dialect, locateInline(pair.value), change) };
}

/** A dotted key would reopen a table that an earlier header implied, and not every parser accepts that. */
function isImpliedEarlier(table: TomlPlace, owner: TomlPlace): boolean {
  const [first] = table.statements;
  return table !== owner && first !== undefined && first.range[0] < (owner.section?.range[0] ?? 0);
}
