export type {
  Activation,
  EntityFile,
  EntityKind,
  Kind,
  Tool,
} from "./entity";
export { type ErrorCode, PalmError } from "./errors";
export type { Json, JsonObject } from "./json";
export type { NextCommand } from "./next-command";
export type { Level, Note, NoteCode } from "./note";
export type { Container, Format, Fragment, ScopeName } from "./output";
export type { Invocation } from "./program";
export { type FileMode, type InlineFile, memoryTree, type Tree } from "./tree";
