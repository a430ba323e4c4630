export type {
  Access,
  Activation,
  AgentSettings,
  EntityFile,
  EntityKind,
  Kind,
  Tool,
  ToolRule,
} from "./entity";
export { type ErrorCode, PalmError } from "./errors";
export type { FrontmatterFlaw } from "./frontmatter/read";
export type { Json, JsonObject } from "./json";
export type { Note, NoteCode } from "./note";
export type { Container, Format, Fragment, ScopeName } from "./output";
export type { Invocation } from "./program";
export { type FileMode, type InlineFile, memoryTree, type Tree } from "./tree";
