export { type BrowseRequest, browse, type Listing, type Offered } from "./commands/browse";
export { declareServer, type ServerRequest } from "./commands/declare-server";
export { type Description, describe } from "./commands/describe";
export { describeTarget, type TargetDescription } from "./commands/describe-target";
export { type InitRequest, init } from "./commands/init";
export { type InstallRequest, install, sync } from "./commands/install";
export {
  type DeclaredSource,
  type Installed,
  type KnownTarget,
  listInstalled,
  listSources,
  listTargets,
} from "./commands/list";
export { type RemoveRequest, remove } from "./commands/remove";
export type { Context, WriteOptions } from "./context";
export { UnconfirmedUpdate } from "./pipeline";
export type { Item, Move, Report, Status } from "./report";
export { UntrustedPrograms } from "./review/consent";
