export { digestOfBaseline, digestOfEntry, hasValidDigest, isFromRendererOne } from "./digest";
export {
  EMPTY_LOCK,
  LOCAL_LOCK_FILE,
  LOCK_FILE,
  type Lock,
  type LockEntry,
  type LockedBaseline,
  type LockedFile,
  type LockedFragment,
  type LockedHost,
  type LockedNeed,
  type LockedOutput,
  type LockedPath,
  type LockedSwitch,
  type Pin,
  type SharedRecord,
} from "./lock";
export { NewerLock } from "./newer";
export { readLock, readLockSides } from "./read";
export { type LockSummary, summariseLock } from "./summary";
export { writeLock } from "./write";
