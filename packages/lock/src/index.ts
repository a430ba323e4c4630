export { hasConflictMarkers, readLockSides } from "./conflict";
export { digestOfEntry, isFromRendererOne, isWhole } from "./digest";
export * from "./lock";
export { NewerLock } from "./newer";
export { readLock } from "./read";
export { type LockSummary, summariseLock } from "./summary";
export { writeLock } from "./write";
