export { digestOfEntry, hasValidDigest, isFromRendererOne } from "./digest";
export {
  EMPTY_LOCK,
  LOCK_FILE,
  type Lock,
  type LockEntry,
  type LockedFile,
  type LockedFragment,
  type LockedOutput,
  type LockedPath,
  type Pin,
  type SharedRecord,
} from "./lock";
export { NewerLock } from "./newer";
export { readLock, readLockSides } from "./read";
export { type LockSummary, summariseLock } from "./summary";
export { writeLock } from "./write";
