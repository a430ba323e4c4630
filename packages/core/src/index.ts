export type {
  Access,
  Activation,
  Agent,
  AgentSettings,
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
export { type ErrorCode, PalmError } from "./errors";
export type { Json, JsonObject } from "./json";
export type { NextCommand } from "./next-command";
export type { Level, Note, NoteCode } from "./note";
export type { Container, FileOutput, Format, Fragment, Output, ScopeName } from "./output";
export type { Invocation } from "./program";
export { type FileMode, type InlineFile, memoryTree, type Tree } from "./tree";
