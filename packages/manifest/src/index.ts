export { manifestJsonSchema } from "./json-schema";
export * from "./manifest";
export { type ReadOptions, readManifest } from "./read";
export { EMPTY_MANIFEST, writeManifest } from "./write";
