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
export { agentGuardIn, beyondAgentGuard } from "./adapters/codex-guard";
export { COMMON_ACCESS } from "./agents/common-access";
export { type InputFile, parseAgentFile } from "./agents/read";
export type { AccessFormat, AgentGuard, AgentSupport, WrittenAccess } from "./agents/support";
export { type ToolList, toolListFormat } from "./agents/tool-list";
export {
  type Bridge,
  type BridgeFile,
  filesOf,
  type HookDialect,
  type HookProtocol,
  type HookReply,
  isShipped,
} from "./bridge/bridge";
export type { Companion } from "./companions";
export { type Converted, type ConvertOptions, convert, type SourceFile } from "./convert";
export { type DefinedPlaces, defineTarget, type TargetDefinition } from "./define";
export type {
  PluginContents,
  PluginFormat,
  PluginIdentity,
  PluginMarketplace,
  PluginRoot,
} from "./export/format";
export { frontmatterCommand, withFolderVariables } from "./folders/spellings";
export { type EntityText, mapTexts } from "./folders/texts";
export * from "./hooks/harness-keys";
export { eventsOf } from "./hooks/layouts";
export { handlerName } from "./hooks/name";
export { writeHookFile } from "./hooks/outputs";
export { invocationOf, mapHandlers, readHandlers, runsCode, timeoutNotes } from "./hooks/read";
export {
  CLAUDE_MATCHERS,
  groupsAt,
  type HookMatchers,
  type HookSupport,
  type NameRow,
  rows,
  sameNames,
} from "./hooks/support";
export { filesWithoutImports, withoutImports } from "./imports/entity";
export { splitAtBody } from "./imports/rules";
export {
  BLOCKS,
  type InstructionSupport,
  isAskedFor,
  type RuleFormat,
  type Trigger,
} from "./instructions/support";
export {
  isConvertedRule,
  withMovedImports,
  withoutAddedLines,
  withoutSourceComment,
} from "./instructions/text";
export * from "./kinds";
export { isSourceFormat, parseConfig, SOURCE_FORMATS, safeName, stemOf } from "./kinds/formats";
export type * from "./kinds/handler";
export { DIALECT_KEY, hookName, setNameOf } from "./kinds/hook";
export { definitionAt, readDefinition, readServer } from "./kinds/mcp";
export {
  type EntityName,
  type ForeignFile,
  foreignFiles,
  type LoadSetting,
  type Location,
  loadedBy,
  locationsOf,
  styleLocations,
} from "./loading";
export {
  type HookSwitch,
  offByKeyBesides,
  offUnless,
  type SettingSwitch,
  type SyntaxSwitch,
} from "./loads/hook-switches";
export { importedFrom } from "./loads/imports";
export type { LayeredKey, OffRule } from "./loads/off-rules";
export type { PromptListing, PromptShape } from "./loads/prompt";
export {
  type Load,
  type LoadPaths,
  nameList,
  type OffFlag,
  type OffList,
  type OffListSubject,
  OWN,
  skillsBelow,
  skillsIn,
} from "./loads/support";
export { mapBlocks, splitAtFences } from "./markdown";
export type * from "./native-plugins/support";
export { asPersonal, type PersonalOff, type PersonalSupport, personalFiles } from "./personal";
export { isRuleLink, skillNamesFor } from "./placement/stand-ins";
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
  usualPlace,
} from "./places";
export { definitionOf, entitiesOf, programsIn } from "./programs/compare";
export { embeddedAddresses, isLoadedInSkill } from "./programs/embedded";
export { inspectConfig, inspectDocument, secretNotes, withoutSecrets } from "./programs/inspect";
export {
  withoutConditions,
  withoutWindowsLines,
  withRendererOneFolders,
  withRendererOneWrapper,
} from "./programs/renderer-one";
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
export { gainedFilters, hidesRestrictions, type RenderedText, renderFault, wasGated } from "./render-faults";
export { type ExportOptions, renderInPlugin } from "./render-in-plugin";
export type {
  Arrangement,
  Placement,
  Rendered,
  RenderedCommand,
  RenderPart,
  SharedPlacements,
} from "./rendered";
export { impliesRestrictions, type Restrictions } from "./restrictions";
export { MCP_JSON, serverMap, writePlain } from "./servers/formats";
export {
  HARNESS_KEYS,
  invocationsOfKeys,
  LAUNCH_KEYS,
  serverFilesOf,
} from "./servers/harness-keys";
export * from "./servers/leftover-keys";
export { addressesOf, definitionsIn, readServerFields, type ServerFields, WRAPPERS } from "./servers/read";
export { isCoveredBy, REMOTE, remoteInvocations, sentBy } from "./servers/remote";
export { splitSettings } from "./servers/settings";
export type {
  Launch,
  ServerFile,
  ServerFormat,
  ServerSetting,
  SettingKey,
  ToolFilter,
} from "./servers/support";
export { formatIn } from "./servers/support";
export { withoutInlineShell } from "./shell/inline";
export type { Roots } from "./shell/roots";
export * from "./shell/scan";
export { PLUGIN_VARIABLES } from "./shell/spellings";
export {
  hashedApprovals,
  preApprovedBy,
  preApprovedTools,
  withoutPreApprovals,
} from "./skills/allowed-tools";
export { POLICY_FILE, POLICY_TEXT, wasOffered } from "./skills/manual";
export { flawsOf } from "./skills/repair";
export type { ManualSkill, SkillFlaw, SkillSupport } from "./skills/support";
export * from "./target";
