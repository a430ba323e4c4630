import type { Json } from "@palm/core/internal";
import { cannotSplice } from "../errors";
import { indentBefore, type Span } from "../lines";
import type { NestedChange, ValueChange } from "../types";
import { appendItems, joinList, type ListStyle, type NewItem, removeItems, toGap } from "./comma-list";

/** A value in JSON, in YAML flow style or inline in TOML. */
export interface InlineNode extends Span {
  /** Present for a container in brackets, at least when an edit reaches into it. */
  members?: InlineMember[];
}

export interface InlineMember {
  key: string | number;
  start: number;
  value: InlineNode;
}

/** How a format writes its bracketed values. `indent` is given when the value may take several lines. */
export interface InlineSyntax {
  text: string;
  file: string;
  value(value: Json, indent: string | undefined): string;
  /** A key with its colon or equals sign. */
  key(key: string): string;
  /** `indent` is that of the member that holds the container, if the member starts its line. */
  style(node: InlineNode, indent: string | undefined): ListStyle;
}

/** The new text of a bracketed container. */
export function editInline(
  dialect: InlineSyntax,
  node: InlineNode,
  inside: NestedChange,
  indent?: string,
): string {
  const { members } = node;
  if (!members) throw cannotSplice(dialect.file, inside.path, "Write it out in full, in its own brackets.");
  const { text } = dialect;
  // Of duplicate keys only the last counts, but a removal must not uncover the others.
  const lastOfKey = new Map(members.map((member) => [member.key, member]));
  const removed = new Set<number>();
  const items = members.map((member, index) => {
    const change = inside.changes.get(member.key);
    if (change?.kind === "remove") removed.add(index);
    else if (change && lastOfKey.get(member.key) === member) return editMember(dialect, member, change);
    return text.slice(member.start, member.value.end);
  });
  const starts = [node.start + 1, ...members.map((member) => member.value.end)];
  const gaps = starts.map((start, index) => toGap(text.slice(start, members[index]?.start ?? node.end - 1)));
  const added = [...inside.added].map(([key, value]): NewItem => {
    return (own) => (typeof key === "string" ? dialect.key(key) : "") + dialect.value(value, own);
  });
  // Appending comes first, so that new items take the style of old ones even when all of those go.
  const list = removeItems(appendItems({ items, gaps }, added, dialect.style(node, indent)), removed);
  return text[node.start] + joinList(list) + text[node.end - 1];
}

function editMember(dialect: InlineSyntax, { key, start, value }: InlineMember, change: ValueChange): string {
  const { text } = dialect;
  const indent = indentBefore(text, start);
  const head = text.slice(start, value.start);
  if (change.kind === "inside") return head + editInline(dialect, value, change, indent);
  const old = text.slice(value.start, value.end);
  const wasOneLine = /^[[{]\s*[^\s\]}]/.test(old) && !old.includes("\n");
  const written = dialect.value(change.value, wasOneLine ? undefined : indent);
  return (old === "" && typeof key === "string" ? dialect.key(key) : head) + written;
}
