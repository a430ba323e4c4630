import type { JsonObject } from "@palm/core/internal";

export interface Plugin {
  name: string;
  root: string;
  description?: string;
  /** What describes it, in order of authority: its marketplace entry, then its manifest for each harness. */
  manifests: PluginManifest[];
  /** The arguments of `palm install` that open its source, when it is not in this one. */
  hostedAt?: string[];
}

export interface PluginManifest {
  path: string;
  /** The id of the target that it is written for. */
  format?: string;
  data: JsonObject;
  isMarketplaceEntry?: boolean;
}
