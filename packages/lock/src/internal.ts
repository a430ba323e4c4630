export { conflictSides, hasConflictMarkers } from "./conflict";
export { digestOfEntry, isFromRendererOne, isWhole } from "./digest";
export * from "./lock";
export { NewerLock, readLock } from "./read";
export { writeLock } from "./write";
