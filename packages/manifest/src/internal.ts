export { manifestJsonSchema } from "./json-schema";
export * from "./manifest";
export { readManifest } from "./read";
export { EMPTY_MANIFEST, writeManifest } from "./write";
