export { conflictSides, hasConflictMarkers } from "./conflict";
export { digestOfEntry, isFromRendererOne, isWhole } from "./digest";
export * from "./lock";
export { NewerLock, readLock } from "./read";
export { type LockSummary, summariseLock } from "./summary";
export { writeLock } from "./write";
