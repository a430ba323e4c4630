import type { Json } from "@palm/core/internal";
import { isCollection, isMap, type ParsedNode } from "yaml";
import { cannotSplice } from "../errors";
import { editInline, type InlineSyntax } from "../inline/edit";
import { columnAt, indentBefore, lineStop, matchAt, type Span, WIDTH } from "../lines";
import type { NestedChange, ValueChange } from "../types";
import { type Collection, isBlock, locateBlock, locateFlow, type YamlEntry } from "./locate";
import { writeAfterHead, writeEntry, writeFlow, type YamlStyle } from "./write";

export interface YamlText {
  text: string;
  file: string;
  style: YamlStyle;
}

export interface EditedBlock extends Span {
  /** What takes the place of the span. When no entry is left, these are the comments that stay. */
  text: string;
  /** `{}` or `[]`, when no entry is left. */
  emptied?: string;
}

export function editBlock(source: YamlText, node: Collection, inside: NestedChange): EditedBlock {
  const { text, style } = source;
  const block = locateBlock(text, node);
  const { column, entries } = block;
  // Each entry owns the line break before it, which keeps a missing final newline missing.
  const firstLead = style.eol + " ".repeat(column);
  const lines = entries.map((entry, index) => {
    const previous = entries[index - 1];
    const lead = previous ? text.slice(previous.stop, entry.start) : firstLead;
    const change = inside.changes.get(entry.key);
    if (!change) return lead + text.slice(entry.start, entry.stop);
    if (change.kind !== "remove") return lead + editEntry(source, column, entry, change);
    const comments = commentsOf(text, entry).map((comment) => firstLead + comment.trimStart());
    return lead.replace(/\r?\n[ \t]*$/, "") + comments.join("") + commentsBelow(text, entry);
  });
  const last = entries.at(-1)?.value;
  const place = { column, asBlock: isBlock(last) && isMap(last) };
  const all = lines.join("") + [...inside.added].map((member) => writeEntry(member, place, style)).join("");

  const isEmptied =
    inside.added.size === 0 && entries.every(({ key }) => inside.changes.get(key)?.kind === "remove");
  if (isEmptied)
    return { start: block.start, end: block.stop, text: all, emptied: isMap(node) ? "{}" : "[]" };
  if (indentBefore(text, block.start) === undefined)
    return { start: block.start, end: block.stop, text: all.trimStart() };
  return { start: block.start - column, end: block.stop, text: all.replace(/^\r?\n/, "") };
}

/** The new text of a flow collection in a block whose entries begin at `column`. */
export function editFlow(
  source: YamlText,
  node: ParsedNode | null,
  inside: NestedChange,
  column: number,
): string {
  const { text, file, style } = source;
  if (!isCollection(node))
    throw cannotSplice(file, inside.path, "Write its value in place of the alias or the tag.");
  const dialect: InlineSyntax = {
    text,
    file,
    value: (value) => writeFlow(value, style),
    key: (key) => `${writeFlow(key, style)}: `,
    style: ({ start }, indent) => ({
      eol: style.eol,
      space: " ",
      indent: () => " ".repeat(Math.max(column, indent?.length ?? 0) + style.mapIndent),
      wrap: { width: WIDTH, column: columnAt(text, start) + 1 },
    }),
  };
  return editInline(dialect, locateFlow(text, node), inside);
}

/** The members that fill an empty map or list, as a value. */
export function addedAsValue(node: ParsedNode | null, { added }: NestedChange): Json {
  return isMap(node) ? Object.fromEntries(added) : [...added.values()];
}

function editEntry(source: YamlText, column: number, entry: YamlEntry, change: ValueChange): string {
  const { text } = source;
  const { value } = entry;
  if (change.kind === "replace") return replaceValue(source, column, entry, change.value);
  const around = (span: Span, middle: string) => {
    return text.slice(entry.start, span.start) + middle + text.slice(span.end, entry.stop);
  };
  if (isBlock(value)) {
    const edited = editBlock(source, value, change);
    if (!edited.emptied) return around(edited, edited.text);
    const propertiesEnd = entry.headEnd + matchAt(/(?: +[&!]\S*)*/y, text, entry.headEnd).length;
    const between = text.slice(propertiesEnd, edited.start).replace(/\r?\n[ \t]*$|^ +$/, "");
    return around({ start: propertiesEnd, end: edited.end }, ` ${edited.emptied}${between}${edited.text}`);
  }
  // An emptied block is written in exactly this way, so the two edits undo each other.
  const isBare = [" {}", " []"].includes(text.slice(entry.headEnd, entry.end));
  if (isBare && text[entry.headEnd - 1] === ":")
    return replaceValue(source, column, entry, addedAsValue(value, change));
  const span = { start: value?.range[0] ?? entry.end, end: entry.end };
  return around(span, editFlow(source, value, change, column));
}

function replaceValue({ text, style }: YamlText, column: number, entry: YamlEntry, value: Json): string {
  const head = text.slice(entry.start, entry.headEnd);
  const slot = { column, head, asBlock: isBlock(entry.value) && isMap(entry.value) };
  const [first = "", ...rest] = writeAfterHead(value, slot, style).split(style.eol);
  const blanks = matchAt(/[ \t]+(?=[^\s#])/y, text, entry.headEnd);
  const aligned = blanks && first && rest.length === 0 ? blanks + first.trimStart() : first;
  const trailingBlanks = matchAt(/[ \t]*(?=[\r\n]|$)/y, text, entry.end);
  const [comment = trailingBlanks, ...more] = commentsOf(text, entry);
  const lines = [
    head + aligned + comment,
    ...more.map((line) => " ".repeat(column) + line.trimStart()),
    ...rest,
  ];
  return lines.join(style.eol) + commentsBelow(text, entry);
}

/** The comments within an entry's lines that lie outside its value, with the blanks before them. */
function commentsOf(text: string, { headEnd, end, value }: YamlEntry): string[] {
  const isOneLine = lineStop(text, headEnd) >= end;
  const onHead = isOneLine ? "" : matchAt(/(?:[ \t]+[&!|>]\S*)*[ \t]+#[^\r\n]*/y, text, headEnd);
  const onTail = isOneLine || !isBlock(value) ? matchAt(/[ \t]+#[^\r\n]*/y, text, end) : "";
  const aboveValue = value && !isBlock(value) ? text.slice(headEnd, value.range[0]) : "";
  const between = [...aboveValue.matchAll(/\n[ \t]*(#[^\r\n]*)/g)].map(([, comment]) => ` ${comment}`);
  return [onHead.replace(/^(?:[ \t]+[&!|>]\S*)*/, ""), ...between, onTail].filter(Boolean);
}

function commentsBelow(text: string, entry: YamlEntry): string {
  return text.slice(lineStop(text, entry.end), entry.stop);
}
