import type { Level, Note } from "@palm/core/internal";
import { type Acceptance, type Manifest, WARNING_CODES } from "@palm/manifest";

type AnyNote = Omit<Note<string, Level>, "fix"> & { accept?: Acceptance };

/** The item of `accept` that names a warning. One without an entity or a file has none. */
export function acceptanceOf({ code, level, entity, path, accept }: AnyNote): Acceptance | undefined {
  const entry = entity ?? path;
  if (level !== "warning" || !WARNING_CODES.some((known) => known === code)) return undefined;
  return accept ?? (entry === undefined ? undefined : { code, entry });
}

/** A warning that the manifest accepts becomes information. */
export function unlessAccepted<T extends AnyNote>(note: T, manifest: Manifest | undefined): T {
  const own = acceptanceOf(note);
  const isAccepted =
    own && manifest?.accept?.some(({ code, entry }) => code === own.code && entry === own.entry);
  return isAccepted ? { ...note, level: "info", accepted: true } : note;
}
