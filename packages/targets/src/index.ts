export type {
  Entity,
  EntityKind,
  Fragment,
  Json,
  JsonObject,
  Note,
  NoteCode,
  Output,
  ScopeName,
  Tool,
} from "@palm/core";
export { PalmError } from "@palm/core";
export { TARGETS } from "./adapters";
export { COMMON_ACCESS } from "./agents/common-access";
export { type InputFile, parseAgentFile } from "./agents/read";
export type { AccessFormat, AgentSupport, WrittenAccess } from "./agents/support";
export { type ToolList, toolListFormat } from "./agents/tool-list";
export { isRestricted } from "./agents/tools";
export { type Bridge, type HookProtocol, type HookReply, isShipped } from "./bridge/bridge";
export { type Converted, type ConvertOptions, convert, type SourceFile } from "./convert";
export { defineTarget } from "./define";
export type { DefinedPlaces, TargetDefinition } from "./definition";
export { readVariant } from "./hooks/dialect";
export {
  type ConfiguredHandler,
  KEY_MAPS,
  keysFor,
  readConfiguredHandlers,
  withKeysFor,
} from "./hooks/harness-keys";
export { eventsIn, eventsOf } from "./hooks/layouts";
export { handlerName } from "./hooks/name";
export { readHandlers, runsCode } from "./hooks/read";
export {
  CLAUDE_MATCHERS,
  groupsAt,
  type HookMatchers,
  type HookSupport,
  type NameRow,
  rows,
  sameNames,
} from "./hooks/support";
export { writeHookFile } from "./hooks/write";
export { filesWithoutImports, withoutImports } from "./imports/entity";
export { BLOCKS } from "./instructions/block";
export { withoutScopeLine } from "./instructions/render";
export type { InstructionSupport, RuleFormat, Trigger } from "./instructions/support";
export {
  CONVENTIONS,
  entryKeysFor,
  handlerOf,
  isConfig,
  isFolderKind,
  KIND_TABLE,
  kindOf,
  takes,
} from "./kinds";
export { isSourceFormat, parseConfig, SOURCE_FORMATS, stemOf } from "./kinds/formats";
export type {
  Convention,
  EntryKey,
  KindFacts,
  KindHandler,
  ReadContext,
  Reading,
  RenderNaming,
  Shape,
  TemplateFile,
} from "./kinds/handler";
export { DIALECT_KEY, hookName, invocationOf, setNameOf } from "./kinds/hook";
export { definitionAt, readDefinition, readServer } from "./kinds/mcp";
export { displacingFiles, type ForeignFile, foreignFiles, type LoadSetting, loadedBy } from "./loading";
export {
  type HookSwitch,
  offByKeyBesides,
  offUnless,
  type SettingSwitch,
  type SyntaxSwitch,
} from "./loads/hook-switches";
export {
  type Flag,
  type Listed,
  type Load,
  type LoadPaths,
  nameList,
  type OffList,
  OWN,
  skillsBelow,
  skillsIn,
} from "./loads/support";
export { type EntityName, type Location, locationsOf } from "./locations";
export {
  allPlaces,
  BLANK_PROBE,
  decidingFolders,
  isShared,
  type PlaceFacts,
  type PlaceStorage,
  placementsOf,
  placesIn,
  type RenderSetting,
  rulesFor,
  skipReason,
  switchesIn,
  usesSubfolder,
} from "./places";
export { definitionOf, entitiesOf, programsIn } from "./programs/compare";
export { embeddedInvocations, isLoadedInSkill, skillInvocations } from "./programs/embedded";
export { inspectConfig, inspectDocument } from "./programs/inspect";
export { secretNotes, withoutSecrets } from "./programs/secrets";
export { referenceTypedHandlers, withoutCommandSecrets } from "./programs/typed-hook";
export {
  conventionOf,
  nameProblem,
  type ReadFileOptions,
  read,
  readAgent,
  readAs,
  readInstruction,
  shapeOf,
} from "./read";
export { blankMachine, type RenderOptions, render } from "./render";
export { type InstalledText, renderFault, wasGated } from "./render-faults";
export type { Placement, Rendered, RenderedCommand, SharedPlacements } from "./rendered";
export { impliesRestrictions, type Restrictions } from "./restrictions";
export { MCP_JSON, serverMap, writePlain } from "./servers/formats";
export {
  HARNESS_KEYS,
  harnessKeysText,
  invocationsOfKeys,
  LAUNCH_KEYS,
  serverFilesOf,
} from "./servers/harness-keys";
export {
  approvalKeys,
  distributeKeys,
  extraKeys,
  impliesSse,
  leftoverKeys,
  ownReferenceIn,
  unplaceableKeys,
} from "./servers/leftover-keys";
export type { ServerFields } from "./servers/read";
export {
  definitionsIn,
  invocationsOfServer,
  readServerFields,
  WRAPPERS,
} from "./servers/read";
export { isCoveredBy, REMOTE, type Remote, remoteInvocations, sentBy } from "./servers/remote";
export type { Launch, ServerFile, ServerFormat } from "./servers/support";
export {
  isInnerScript,
  type Quote,
  type Range,
  replaceRanges,
  type ShellLine,
  scanShell,
  type Word,
} from "./shell/scan";
export { PLUGIN_VARIABLES } from "./shell/spellings";
export { preApprovedBy, preApprovedTools, withoutPreApprovals } from "./skills/allowed-tools";
export type { SkillFlaw, SkillSupport } from "./skills/support";
export type {
  Adapter,
  Home,
  Machine,
  ManualStep,
  Options,
  Place,
  PlaceCondition,
  PlaceRule,
  Places,
  Probe,
  Subfolder,
  Target,
} from "./target";
export { asTarget } from "./target";
