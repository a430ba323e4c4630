import { cached } from "@palm/core/internal";
import type { AST } from "toml-eslint-parser";
import type { InlineNode } from "../inline/edit";
import type { KeyPath } from "../types";
import { keysOf, type Statement } from "./parse";

/** Where one key of the document is written. A table can be spread over the whole file. */
export interface TomlPlace {
  path: KeyPath;
  children: Map<string | number, TomlPlace>;
  /** The `key = value` line, when the value is inline. */
  pair?: AST.TOMLKeyValue;
  /** The table's own `[header]` with its lines. */
  section?: AST.TOMLTable;
  /** In file order, the sections at or below this key, and the lines in outer sections that reach it. */
  statements: Statement[];
}

export function locatePlaces(statements: readonly Statement[]): TomlPlace {
  const root: TomlPlace = { path: [], children: new Map(), statements: [...statements] };
  const descend = (from: TomlPlace, keys: KeyPath, statement: Statement) => {
    return keys.reduce((parent, key) => {
      const place = cached(parent.children, key, (): TomlPlace => {
        return { path: [...parent.path, key], children: new Map(), statements: [] };
      });
      place.statements.push(statement);
      return place;
    }, from);
  };
  for (const statement of statements) {
    const isSection = statement.type === "TOMLTable";
    const table = isSection ? descend(root, statement.resolvedKey, statement) : root;
    if (isSection) table.section = statement;
    for (const pair of isSection ? statement.body : [statement])
      descend(table, keysOf(pair), pair).pair = pair;
  }
  return root;
}

export function locateInline(node: AST.TOMLContentNode): InlineNode {
  const [start, end] = node.range;
  if (node.type === "TOMLValue") return { start, end };
  if (node.type === "TOMLArray") {
    const members = node.elements.map(locateInline).map((value, key) => ({ key, start: value.start, value }));
    return { start, end, members };
  }
  const members = node.body.map((pair) => {
    const [key = "", ...dotted] = keysOf(pair);
    // The value of `a.b = {}` is not the value of `a`, so no edit of `a` may reach into it.
    const value = dotted.length > 0 ? { start: pair.range[1], end: pair.range[1] } : locateInline(pair.value);
    return { key, start: pair.range[0], value };
  });
  return { start, end, members };
}

/** Where a statement's last value ends. */
export function endOf(statement: Statement): number {
  return (statement.type === "TOMLTable" ? (statement.body.at(-1) ?? statement) : statement).range[1];
}
