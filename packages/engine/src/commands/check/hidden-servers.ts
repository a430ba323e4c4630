import { quietly } from "@palm/core/internal";
import { findHiddenServers, hiddenServerNotes, missingAmong } from "../../inventory/hidden-servers";
import type { Workspace } from "../../workspace/workspace";
import { finding, INSTALL, type Problem } from "./finding";

/** Finds the user's servers that a file which palm made keeps from a harness. */
export async function hiddenServerFindings(workspace: Workspace): Promise<Problem[]> {
  const { disk, last } = workspace;
  return (await findHiddenServers(workspace)).flatMap((file) => {
    const { real, container } = file;
    const isPalms = last.shared().get(real)?.created && disk.text(real);
    // A file that cannot be parsed has its finding already.
    const entries = isPalms && quietly(() => disk.shared(real, container.format).entries(container));
    if (!entries) return [];
    const names = entries.map(({ id }) => id);
    const canCopy = missingAmong(names, file).length > 0;
    return hiddenServerNotes(entries, file).map(({ message, target, path, fix = "" }) =>
      finding("hidden-file", message, { target, path, fix: canCopy ? INSTALL : fix }),
    );
  });
}
