export { type Acceptance, WARNING_CODES } from "./accept";
export { manifestJsonSchema } from "./json-schema";
export {
  type Entry,
  type Extension,
  INLINE_SOURCE,
  isSameEntry,
  type Layout,
  LOCAL_MANIFEST_FILE,
  MANIFEST_FILE,
  type Manifest,
  type PersonalSwitch,
  type Policy,
  patchesOf,
  type Source,
  withEntries,
  withSource,
} from "./manifest";
export { type ReadOptions, readManifest } from "./read";
export { type ResolveOptions, resolveManifest } from "./resolve";
export type { ManifestRole } from "./schema";
export { REGISTRY_NAME, REGISTRY_VERSION } from "./schema";
export { EMPTY_MANIFEST, writeManifest } from "./write";
