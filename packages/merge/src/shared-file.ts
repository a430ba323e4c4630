import {
  type Container,
  cached,
  type Format,
  isObject,
  type JsonObject,
  toPointer,
  unique,
  withoutBom,
} from "@palm/core";
import { editBlocks, parseBlocks } from "./blocks";
import { type DocumentOptions, type Edit, editDocument, type KeyPath, parseDocument } from "./documents";
import { type Entry, entriesIn, entryOf, identityOf, type Placed, putEdit, sizeOf, valueAt } from "./entries";
import { withEmptiedParents } from "./prune";

export interface Slot {
  container: Container;
  id: string;
}

export interface FragmentChanges {
  put: readonly Placed[];
  take: readonly Slot[];
  /** From the last edit of this file. */
  memory?: Memory;
}

/** What a removal must know to give back the bytes that were there before. */
export interface Memory {
  /** JSON Pointers to containers that the user had, empty. */
  keep?: string[];
  /** Top-level keys that were added for the harness's sake. */
  added?: string[];
  /** The file was there, with nothing in it. */
  blank?: boolean;
}

export interface Edited {
  text: string;
  memory: Memory;
  /** Whether the file now says nothing: no value beyond boilerplate, and no comment. */
  isHollow: boolean;
}

/** A parsed file that palm shares with the user. */
export interface SharedFile {
  entries(container: Container): Entry[];
  /** The keys of the map at a path that hold lists, such as a hook file's events. */
  listsIn(at: KeyPath): string[];
  find(slot: Slot): Entry | undefined;
  edit(changes: FragmentChanges): Edited;
}

/** Throws `E_PARSE`, with the file and line, for text that is not in its format. */
export function openShared(text: string, format: Format, file: string): SharedFile {
  const syntax = format === "markdown" ? openMarkdown(text, file) : openData(text, { format, file });
  const indexes = new Map<string, Map<string, Entry>>();
  const find = ({ container, id }: Slot): Entry | undefined => {
    // Of two with one identity the last is palm's, since palm appends.
    const index = (): Map<string, Entry> =>
      new Map(syntax.entries(container).map((entry) => [entry.id, entry]));
    return cached(indexes, toPointer(container.at), index).get(id);
  };
  return { ...syntax, find, edit: (changes) => syntax.edit(changes, find) };
}

interface Syntax {
  entries: SharedFile["entries"];
  listsIn: SharedFile["listsIn"];
  edit(changes: FragmentChanges, find: SharedFile["find"]): Edited;
}

function openMarkdown(text: string, file: string): Syntax {
  const blocks = parseBlocks(text, file);
  return {
    entries: (container) =>
      blocks.map(({ id, text: inner }) => entryOf({ container, key: id, value: inner }, [id])),
    listsIn: () => [],
    edit({ put, take }) {
      const changes = new Map<string, string | undefined>(take.map(({ id }) => [id, undefined]));
      for (const fragment of put) changes.set(identityOf(fragment), String(fragment.value));
      const edited = editBlocks(text, changes, file);
      return { text: edited, memory: {}, isHollow: withoutBom(edited).trim() === "" };
    },
  };
}

function openData(text: string, options: DocumentOptions): Syntax {
  const root = parseDocument(text, options);
  return {
    entries: (container) => entriesIn(root, container, { file: options.file, text }),
    listsIn(at) {
      const map = valueAt(root, at);
      return isObject(map) ? Object.keys(map).filter((key) => Array.isArray(map[key])) : [];
    },
    edit({ put, take, memory = {} }, find) {
      const required = Object.assign({}, ...put.map(({ container }) => container.required)) as JsonObject;
      const lacking = Object.entries(required).filter(([key]) => valueAt(root, [key]) === undefined);
      const writes = [
        ...lacking.map(([key, value]): Edit => ({ op: "set", path: [key], value })),
        ...put.map((placed) =>
          putEdit(placed, find({ container: placed.container, id: identityOf(placed) })),
        ),
      ];

      const filled = put.flatMap(({ container }) => prefixes(container.at));
      const keep = memory.keep ?? [];
      const taken = unique(take.flatMap((slot) => find(slot) ?? [])).map(({ path }) => path);
      const removals = withEmptiedParents(root, taken, new Set([...keep, ...filled.map(toPointer)]));
      // The keys that palm had to add go with the last thing that needed them.
      const isVacated =
        put.length === 0 && withEmptiedParents(root, taken, new Set()).some(({ length }) => length === 1);
      if (isVacated) removals.push(...(memory.added ?? []).map((key) => [key]));

      const edited = editDocument(
        text,
        [...writes, ...removals.map((path): Edit => ({ op: "remove", path }))],
        options,
      );
      const boilerplate = take.flatMap(({ container }) => [
        ...(container.boilerplate ?? []),
        ...Object.keys(container.required ?? {}),
      ]);
      const wereEmpty = filled.filter((path) => sizeOf(valueAt(root, path)) === 0).map(toPointer);
      const hollow = put.length === 0 && isHollow(edited, boilerplate, options);
      return {
        text: memory.blank && /^\s*\{\s*\}\s*$/.test(edited) ? "" : edited,
        memory: {
          blank: memory.blank || text === "",
          keep: unique([...keep, ...wereEmpty]),
          added: unique([...(memory.added ?? []), ...lacking.map(([key]) => key)]),
        },
        isHollow: hollow,
      };
    },
  };
}

function prefixes(path: KeyPath): KeyPath[] {
  return path.map((_, index) => path.slice(0, index + 1));
}

function isHollow(text: string, boilerplate: readonly string[], options: DocumentOptions): boolean {
  const MOST_HOLLOW_LENGTH = 1000;
  if (text.length > MOST_HOLLOW_LENGTH) return false;
  const root = parseDocument(text, options);
  const present = isObject(root) ? unique(boilerplate).filter((key) => Object.hasOwn(root, key)) : [];
  const bare = editDocument(
    text,
    present.map((key) => ({ op: "remove", path: [key] })),
    options,
  );
  return /^[\s{}[\]]*$/.test(bare);
}
