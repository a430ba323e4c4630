export type { Review } from "@palm/consent";
export type {
  Activation,
  Alternative,
  EntityKind,
  Invocation,
  Kind,
  Level,
  Note,
  ScopeName,
  Tree,
} from "@palm/core";
export { PalmError } from "@palm/core";
export type { FileSystem } from "@palm/disk";
export type { Pin } from "@palm/lock";
export type { Acceptance } from "@palm/manifest";
export type { Adapter } from "@palm/targets";
export { type AdoptRequest, adopt, listAdoptable } from "./commands/adopt/adopt";
export { cleanCache } from "./commands/cache";
export { type CheckReport, type CheckRequest, check } from "./commands/check/check";
export type { Finding, FindingCode } from "./commands/check/finding";
export { type CreateRequest, create } from "./commands/create";
export { type Description, describe, describeTarget, type TargetDescription } from "./commands/describe";
export { diff, type Edited } from "./commands/diff";
export { type Exported, type ExportReport, type ExportRequest, exportPlugin } from "./commands/export/export";
export { type ImportRequest, type ImportResult, importManifest } from "./commands/import/import";
export { type InitRequest, init } from "./commands/init";
export { type BrowseRequest, browse, type Listing, type Offered } from "./commands/install/browse";
export { declareServer, type ServerRequest } from "./commands/install/declare-server";
export { type InstallRequest, install, sync } from "./commands/install/install";
export {
  type DeclaredSource,
  type Installed,
  type KnownTarget,
  listInstalled,
  listSources,
  listTargets,
} from "./commands/list";
export { type Freshness, outdated, type Version } from "./commands/outdated";
export { type PatchRequest, patch } from "./commands/patch/patch";
export { type Plan, plan } from "./commands/plan";
export type { Outcome, Preview, Previewed } from "./commands/preview/convert";
export type { PreviewFile } from "./commands/preview/files";
export type { PreviewFinding } from "./commands/preview/findings";
export {
  type PreviewOptions,
  type PreviewRequest,
  type PreviewTreeOptions,
  preview,
  previewTree,
} from "./commands/preview/preview";
export { installRegistryServer, type RegistryRequest } from "./commands/registry/install";
export { type RemoveRequest, remove } from "./commands/remove";
export type { Scanned, ScanReport, ScanRequest } from "./commands/scan/report";
export { scan } from "./commands/scan/scan";
export { schema } from "./commands/schema";
export type { FoundIn, HitRequest } from "./commands/search/candidate";
export { type Hit, type SearchRequest, type SearchResult, search } from "./commands/search/search";
export type { Switched } from "./commands/switch/decide";
export { disable, enable, type SwitchReport, type SwitchRequest } from "./commands/switch/switch";
export { type UpdateRequest, update } from "./commands/update";
export type { Context, Progress, ServerInput, WriteOptions } from "./context";
export type { FileChange, InLayer, Item, Move, Report, ServerMove, Status } from "./report";
export type { TypedSource } from "./resolve/typed-source";
export { UnconfirmedUpdate } from "./review/confirm";
export { UntrustedPrograms } from "./review/consent";
export type { Condition } from "./workspace/claims";
