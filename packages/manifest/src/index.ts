export type { Entry, Layout, Manifest, Source } from "./manifest";
export { type ReadOptions, readManifest } from "./read";
