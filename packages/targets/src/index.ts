import { TARGETS as BUILT_IN } from "./adapters";
import type { Adapter } from "./target";

export type { EntityKind, Fragment, Json, JsonObject, Note, NoteCode, ScopeName, Tool } from "@palm/core";
export { PalmError } from "@palm/core";
export { type Converted, type ConvertOptions, convert, type SourceFile } from "./convert";
export { defineTarget } from "./define";
export type { DefinedPlaces, TargetDefinition } from "./definition";
export type { Launch } from "./servers/support";
export type { Adapter, Options } from "./target";

/** The built-in harnesses. */
export const TARGETS: readonly Adapter[] = BUILT_IN;
