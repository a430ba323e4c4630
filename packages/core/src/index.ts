export type {
  Access,
  Activation,
  Agent,
  AgentSettings,
  Authored,
  Described,
  Entity,
  EntityFile,
  EntityKind,
  Handler,
  Hook,
  HookVariant,
  Instruction,
  Kind,
  Server,
  Skill,
  Tool,
  ToolRule,
} from "./entity";
export { type Alternative, type ErrorCode, PalmError, Stopped } from "./errors";
export type { FolderListing, ListedFile, Lookup, SourceFiles } from "./files";
export type { FrontmatterFlaw, Markdown } from "./frontmatter/read";
export type { Json, JsonObject } from "./json";
export type { NextCommand } from "./next-command";
export type { Level, Note, NoteCode } from "./note";
export type { Container, FileOutput, Format, Fragment, JsonExtension, Output, ScopeName } from "./output";
export type { Exec, Invocation } from "./program";
export { type FileMode, type InlineFile, memoryTree, type Submodule, type Tree } from "./tree";
