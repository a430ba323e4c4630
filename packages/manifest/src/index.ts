export { type Acceptance, WARNING_CODES } from "./accept";
export { manifestJsonSchema } from "./json-schema";
export {
  type Entry,
  INLINE_SOURCE,
  isSameEntry,
  type Layout,
  MANIFEST_FILE,
  type Manifest,
  type Source,
  withEntries,
  withSource,
} from "./manifest";
export { type ReadOptions, readManifest } from "./read";
export { type ResolveOptions, resolveManifest } from "./resolve";
export { EMPTY_MANIFEST, writeManifest } from "./write";
