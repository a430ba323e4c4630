import { below, unique } from "@palm/core/internal";

/** An output, as it is rendered or as the lock has it. Only a file has a folder. */
type Placed = { path: string; folder?: string };

/** The skill's or program's folder that an output was copied into. */
export function folderOf({ folder }: Placed): string | undefined {
  return folder;
}

export function foldersOf(outputs: readonly Placed[]): string[] {
  return unique(outputs.flatMap(({ folder }) => folder || []));
}

/** An output's path from its folder, if it has one. */
export function pathInFolder({ path, folder = "" }: Placed): string {
  return below(path, folder);
}
