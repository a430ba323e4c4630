import {
  isCollection,
  isMap,
  isPair,
  isScalar,
  isSeq,
  type ParsedNode,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import type { InlineMember, InlineNode } from "../inline/edit";
import { columnAt, lineStart, lineStop, matchAt, type Span } from "../lines";
import type { KeyPath } from "../types";

export type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;

/** A key with its value, or a dash with its item, in a block collection. */
export interface YamlEntry {
  key: string | number;
  value: ParsedNode | null;
  start: number;
  /** Just after the colon or the dash. */
  headEnd: number;
  /** Just after the value. */
  end: number;
  /** The end of the value's last line, or of the deeper-indented comments that follow it. */
  stop: number;
}

interface YamlBlock {
  column: number;
  start: number;
  stop: number;
  entries: YamlEntry[];
}

export function isBlock(node: unknown): node is Collection {
  return isCollection(node) && !node.flow;
}

export function locateBlock(text: string, node: Collection): YamlBlock {
  const start = blockStart(text, node);
  const column = columnAt(text, start);
  let stop = start;
  const entries = membersOf(node).map(({ key, keyNode, value }): YamlEntry => {
    const entryStart = skipTrivia(text, stop);
    const headEnd = keyNode ? afterColon(text, keyNode) : entryStart + 1;
    const end = Math.max(headEnd, value ? valueEnd(text, value) : 0);
    stop = afterDeeperComments(text, lineStop(text, end), column);
    return { key, value, start: entryStart, headEnd, end, stop };
  });
  return { column, start, stop, entries };
}

export function blockStart(text: string, node: Collection): number {
  const [offset] = node.range;
  // A map's range leaves out an anchor or a tag on its first key.
  const words = text.slice(lineStart(text, offset), offset).split(/(?<= )(?! )/);
  const properties = words.slice(words.findLastIndex((word) => !/^[&!]\S* +$/.test(word)) + 1);
  return offset - properties.join("").length;
}

export function locateFlow(text: string, node: ParsedNode): InlineNode {
  const span = { start: node.range[0], end: valueEnd(text, node) };
  // In `[a: b]` the item is a map with no braces of its own.
  if (!isCollection(node) || text[span.start] !== (isMap(node) ? "{" : "[")) return span;
  let at = span.start + 1;
  const members = membersOf(node).map(({ key, keyNode, value }): InlineMember => {
    const start = skipTrivia(text, at);
    const headEnd = keyNode ? afterColon(text, keyNode) : start;
    const located = value ? locateFlow(text, value) : { start: headEnd, end: headEnd };
    const end = Math.max(headEnd, located.end);
    // A replacement covers a scalar's tag too, since the tag would change how the new value is read.
    const valueStart = located.members ? located.start : Math.min(skipTrivia(text, headEnd), end);
    at = skipTrivia(text, end) + 1;
    return { key, start, value: { ...located, start: valueStart, end } };
  });
  return { ...span, members };
}

/** Where the value at a path of keys is written. Under a key it begins just after the colon. */
export function spanAt(text: string, node: ParsedNode, [key, ...rest]: KeyPath): Span | undefined {
  if (key === undefined) return { start: node.range[0], end: valueEnd(text, node) };
  const member = isMap(node) ? membersOf(node).find((one) => one.key === key) : undefined;
  if (!member?.keyNode) return undefined;
  if (rest.length > 0) return member.value ? spanAt(text, member.value, rest) : undefined;
  const start = afterColon(text, member.keyNode);
  return { start, end: Math.max(start, member.value ? valueEnd(text, member.value) : 0) };
}

/** Where a value's own text ends. The parser's range can take in the blanks and comments after it. */
export function valueEnd(text: string, node: ParsedNode): number {
  if (isBlock(node) || (isMap(node) && text[node.range[0]] !== "{")) {
    const last = membersOf(node as Collection, -1)[0];
    const headEnd = last?.keyNode ? afterColon(text, last.keyNode) : 0;
    return Math.max(headEnd, last?.value ? valueEnd(text, last.value) : 0);
  }
  let end = node.range[1];
  // After `|+` the empty lines at the end are part of the value.
  if (matchAt(/[|>]\d?\+/y, text, node.range[0]))
    return end - (/\r?\n$/.exec(text.slice(end - 2, end))?.[0].length ?? 0);
  while (end > 0 && " \t\r\n".includes(text.charAt(end - 1))) end--;
  return end;
}

function membersOf(node: Collection, from = 0) {
  return node.items.slice(from).map((item, index) => {
    if (isSeq(node) || !isPair(item)) return { key: index, keyNode: undefined, value: item as ParsedNode };
    const keyNode = item.key as ParsedNode;
    const key = String(isScalar(keyNode) ? (keyNode.value ?? "") : keyNode);
    return { key, keyNode, value: item.value as ParsedNode | null };
  });
}

function afterColon(text: string, key: ParsedNode): number {
  const keyEnd = valueEnd(text, key);
  const colon = skipTrivia(text, keyEnd);
  return text[colon] === ":" ? colon + 1 : keyEnd;
}

function skipTrivia(text: string, offset: number): number {
  let at = offset + matchAt(/[ \t\r\n]*/y, text, offset).length;
  while (text[at] === "#") at += matchAt(/[^\n]*(?:\n[ \t\r\n]*)?/y, text, at).length;
  return at;
}

function afterDeeperComments(text: string, offset: number, column: number): number {
  let at = offset;
  for (;;) {
    const line = matchAt(/\r?\n *#/y, text, at);
    if (line === "" || columnAt(text, at + line.length - 1) <= column) return at;
    at = lineStop(text, at + line.length);
  }
}
