import type { Entity } from "@palm/core/internal";
import { findSecrets } from "@palm/guard";
import { isConfig } from "@palm/targets";
import type { PreviewFinding, TextOf } from "./findings";

/** What is wrong with a source for every harness, though an install mends it. */
export function flawsIn(entity: Entity, textOf: TextOf): PreviewFinding[] {
  if (!isConfig(entity)) return [];
  const { path } = entity;
  // Several servers share a file, so a secret is reported for the file.
  return findSecrets(textOf(path)).map(({ line }) => ({
    type: "rejected",
    targets: [],
    path,
    line,
    message: "The file holds a secret, which palm replaces with a reference.",
    fix: "Revoke the secret, and write ${NAME} in its place.",
  }));
}
