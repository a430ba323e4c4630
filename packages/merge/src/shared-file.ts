import {
  type Container,
  cached,
  type Format,
  type Fragment,
  groupBy,
  isObject,
  type Json,
  toPointer,
  withoutBom,
} from "@palm/core";
import { editBlocks, parseBlocks } from "./blocks";
import { type DocumentOptions, type Edit, editDocument, type KeyPath, parseDocument } from "./documents";
import { type Entry, entriesIn, entryOf, identityOf, sizeOf, valueAt } from "./entries";

export interface Slot {
  container: Container;
  id: string;
}

export interface FragmentChanges {
  put: readonly Omit<Fragment, "type" | "path">[];
  take: readonly Slot[];
  /** JSON Pointers to containers that stay even when emptied, since the user had them. */
  keep?: readonly string[];
}

export interface Edited {
  text: string;
  /** Containers that were there, empty, before this edit filled them. Pass them as `keep` later. */
  wereEmpty: string[];
  /** Whether the file now says nothing: no value beyond boilerplate, and no comment. */
  isHollow: boolean;
}

/** A parsed file that palm shares with the user. */
export interface SharedFile {
  entries(container: Container): Entry[];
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
  return { entries: syntax.entries, find, edit: (changes) => syntax.edit(changes, find) };
}

interface Syntax {
  entries: SharedFile["entries"];
  edit(changes: FragmentChanges, find: SharedFile["find"]): Edited;
}

function openMarkdown(text: string, file: string): Syntax {
  const blocks = parseBlocks(text, file);
  return {
    entries: (container) => blocks.map(({ id, text: inner }) => entryOf(container, id, inner, [id])),
    edit({ put, take }) {
      const changes = new Map<string, string | undefined>(take.map(({ id }) => [id, undefined]));
      for (const fragment of put) changes.set(identityOf(fragment), String(fragment.value));
      const edited = editBlocks(text, changes, file);
      return { text: edited, wereEmpty: [], isHollow: withoutBom(edited).trim() === "" };
    },
  };
}

function openData(text: string, options: DocumentOptions): Syntax {
  const root = parseDocument(text, options);
  return {
    entries: (container) => entriesIn(root, container, options.file),
    edit({ put, take, keep = [] }, find) {
      const writes = put.map((fragment): Edit => {
        const found = find({ container: fragment.container, id: identityOf(fragment) });
        const { container, value } = fragment;
        return found ? { op: "set", path: found.path, value } : { op: "append", path: container.at, value };
      });
      const filled = put.flatMap(({ container }) => prefixes(container.at));
      const taken = take.flatMap((slot) => find(slot) ?? []).map(({ path }) => path);
      const removals = withEmptiedParents(root, taken, new Set([...keep, ...filled.map(toPointer)]));
      const edited = editDocument(
        text,
        [...writes, ...removals.map((path): Edit => ({ op: "remove", path }))],
        options,
      );
      const boilerplate = take.flatMap(({ container }) => container.boilerplate ?? []);
      return {
        text: edited,
        wereEmpty: [...new Set(filled.filter((path) => sizeOf(valueAt(root, path)) === 0).map(toPointer))],
        isHollow: put.length === 0 && isHollow(edited, boilerplate, options),
      };
    },
  };
}

function prefixes(path: KeyPath): KeyPath[] {
  return path.map((_, index) => path.slice(0, index + 1));
}

/** Replaces removals that would empty a container by the removal of that container. */
function withEmptiedParents(root: Json | undefined, paths: KeyPath[], keep: ReadonlySet<string>): KeyPath[] {
  const siblings = [...groupBy(paths, (path) => toPointer(path.slice(0, -1)))];
  const next = siblings.flatMap(([pointer, children]) => {
    const parent = children[0].slice(0, -1);
    const isEmptied =
      parent.length > 0 && !keep.has(pointer) && sizeOf(valueAt(root, parent)) === children.length;
    return isEmptied ? [parent] : children;
  });
  const depth = (list: KeyPath[]): number => list.flat().length;
  return depth(next) < depth(paths) ? withEmptiedParents(root, next, keep) : paths;
}

function isHollow(text: string, boilerplate: readonly string[], options: DocumentOptions): boolean {
  const MOST_HOLLOW_LENGTH = 1000;
  if (text.length > MOST_HOLLOW_LENGTH) return false;
  const root = parseDocument(text, options);
  const present = isObject(root) ? boilerplate.filter((key) => Object.hasOwn(root, key)) : [];
  const bare = editDocument(
    text,
    present.map((key) => ({ op: "remove", path: [key] })),
    options,
  );
  return /^[\s{}[\]]*$/.test(bare);
}
