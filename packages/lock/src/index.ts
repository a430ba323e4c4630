export type { Pin } from "./lock";
export { type LockSummary, summariseLock } from "./summary";
