export type { Fragment, Note } from "@palm/core";
export { PalmError } from "@palm/core";
export { TARGETS } from "./adapters";
export type { AccessFormat, AgentSupport, WrittenAccess } from "./agents/support";
export type { ToolList } from "./agents/tool-list";
export type { Bridge } from "./bridge/shipped";
export { type Converted, type ConvertOptions, convert, type SourceFile } from "./convert";
export { type Defined, defineTarget, type TargetDefinition } from "./define";
export type { HookSupport, Matchers, Row } from "./hooks/support";
export type { InstructionSupport, RuleFormat, Trigger } from "./instructions/support";
export type { Flag, Listed, Load, OffList, Paths } from "./loads/support";
export type { Launch, ServerFile, ServerFormat } from "./servers/support";
export type { SkillFlaw, SkillSupport } from "./skills/support";
export type {
  Condition,
  ForeignFile,
  Home,
  Options,
  Place,
  PlaceRule,
  Places,
  Probe,
  Subfolder,
  Target,
} from "./target";
