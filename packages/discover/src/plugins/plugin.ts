import type { JsonObject } from "@palm/core/internal";

export interface Plugin {
  name: string;
  root: string;
  description?: string;
  /** What describes it, in order of authority: its marketplace entry, then its manifest for each harness. */
  manifests: PluginManifest[];
  /** Its source, when it is not in this one. */
  hostedAt?: HostedAt;
}

export interface PluginManifest {
  path: string;
  /** The id of the target that it is written for. */
  format?: string;
  data: JsonObject;
  isMarketplaceEntry?: boolean;
}

/** Another repository, as `palm install` takes it. */
export interface HostedAt {
  source: string;
  root?: string;
}
