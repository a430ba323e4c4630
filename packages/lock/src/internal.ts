export { conflictSides, hasConflictMarkers } from "./conflict";
export * from "./lock";
export { NewerLock, readLock } from "./read";
export { writeLock } from "./write";
