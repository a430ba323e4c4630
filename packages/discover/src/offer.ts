import type { Entity, Kind, Note, PalmError } from "@palm/core/internal";
import type { Shape } from "@palm/targets";
import type { HostedAt, PluginManifest } from "./plugins/find";

/** A file that may hold an entity. */
export interface Candidate {
  shape: Shape;
  /** The file to read: for a skill, its `SKILL.md`. */
  file: string;
  /** The folder that holds its conventional folder: `plugins/x` for `plugins/x/agents/a.md`. */
  home: string;
  /** It lies in a harness's own folder, such as `.claude/`, or in a translation, and no manifest declares it. */
  isSecondary: boolean;
  /** The id of the target whose manifest declares it. */
  declaredFor?: string;
  /** Nothing but its frontmatter can show that it is an entity. */
  isGuess?: boolean;
  /** A hook or server file in a collection. Only its keys show what it is, and no plugin loads it undeclared. */
  isCollected?: boolean;
}

export interface Survey {
  candidates: Candidate[];
  passedOver: PassedOver[];
}

/** One entity or plugin that a source offers. */
export interface Offer {
  kind: Kind;
  name: string;
  /** What picks exactly this one: its name, or `folder/name` where the source has the name twice. */
  reference: string;
  /** The name to install it under beside its namesakes: `backend-reviewer` for `backend/reviewer`. */
  distinctName?: string;
  /** For a skill that keeps its name against a command: its `folder/name`, which tells the two apart among members. */
  qualified?: string;
  /** For a command: a skill has its name, so it is installed as `distinctName`. */
  yieldsName?: boolean;
  /** Other names that find it, such as its file's. */
  aliases: string[];
  /** Its file; for a skill or a plugin, its folder. */
  path: string;
  /** The paths of identical copies, which are not offered again. */
  copies: string[];
  /** The folder of the plugin that it lies in, or else its `Candidate.home`. */
  root: string;
  description?: string;
  /** Whether it runs code, and so needs consent. For a plugin, whether a member does. */
  isProgram: boolean;
  /** It is the repository's own harness config, an example or a mirror of a plugin, so it is installed only by name. */
  isUnlisted: boolean;
  /** The entity, where one file is all of it. A skill's folder is read when it is installed. */
  content?: Loaded;
  /** For a skill, the folders of the other skills that lie in its own. */
  nested?: string[];
  /** Its `problem` is one for which Claude Code loads nothing of its plugin. */
  stopsPlugin?: boolean;
  members?: Offer[];
  /** For a plugin, what describes it, in order of authority. */
  manifests?: PluginManifest[];
  /** For a plugin, what its manifests name and the source does not have, and the parts that it goes without. */
  lacks?: PalmError[];
  /** For a plugin or a submodule that is hosted elsewhere, its source. */
  hostedAt?: HostedAt;
  /** For such a plugin, its marketplace's entry. */
  listedBy?: PluginManifest;
  /** Why it cannot be installed. */
  problem?: PalmError;
}

export interface Loaded {
  entity: Entity;
  notes: Note[];
}

export interface Catalog {
  offers: Offer[];
  /** What showed palm where things are: manifests, `layout`, or conventions. */
  rules: string[];
  /** Files that look like entities and are not offered. */
  passedOver: PassedOver[];
}

export interface PassedOver {
  path: string;
  /** An error when it cannot be read. */
  reason: string | PalmError;
}

export function newOffer(fields: Pick<Offer, "kind" | "name" | "path" | "root"> & Partial<Offer>): Offer {
  return { reference: fields.name, aliases: [], copies: [], isProgram: false, isUnlisted: false, ...fields };
}

/** Why a source's list of plugins, or its package's manifest, cannot be read. What that would offer is then missing. */
export function brokenManifestIn({ passedOver, offers }: Catalog): PalmError | undefined {
  const reasons = passedOver
    .filter(({ path }) => /^(?:\.[\w/-]+\/marketplace\.json|apm\.ya?ml)$/.test(path))
    .map(({ reason }) => reason);
  const isListed = offers.some(({ listedBy, manifests }) => listedBy ?? manifests?.[0]?.isMarketplaceEntry);
  return isListed
    ? undefined
    : reasons.find((reason): reason is PalmError => typeof reason !== "string" && reason.code === "E_PARSE");
}
