export { conflictSides, hasConflictMarkers } from "./conflict";
export { digestOfEntry, FIRST_WITH_DIGEST, isWhole } from "./digest";
export * from "./lock";
export { NewerLock, readLock } from "./read";
export { writeLock } from "./write";
