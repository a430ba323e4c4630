import { sortBy } from "@palm/core/internal";
import type { Machine } from "@palm/targets";
import type { Built } from "../../render/render-entry";
import type { Scope } from "../../scope/scope";
import { wholeFiles, writeOut } from "../out-folder";

/** A file as an install into an empty project would write it. */
export interface PreviewFile {
  target: string;
  /** From the project's root. One in the home folder starts with `~/`. */
  path: string;
  bytes: Uint8Array;
  executable: boolean;
}

/** Everything that one target gets. */
export function filesOf({ homePath }: Machine, target: string, built: readonly Built[]): PreviewFile[] {
  const files = wholeFiles(built.flatMap((one) => one.outputs ?? []));
  return sortBy(
    files.map((file) => ({ target, ...file, path: homePath(file.path) })),
    ({ path }) => path,
  );
}

/** Writes one folder for each target. What belongs in the home folder goes under `home/`. */
export async function writePreview(
  scope: Scope,
  folder: string,
  files: readonly PreviewFile[],
): Promise<void> {
  const placed = files.map((file) => ({
    ...file,
    path: `${file.target}/${file.path.replace(/^~\//, "home/")}`,
  }));
  await writeOut(scope, folder, placed, { record: ".palm-preview.json" });
}
