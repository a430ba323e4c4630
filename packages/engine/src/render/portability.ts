import { type Note, type Output, someOf, unique, warning } from "@palm/core/internal";
import { folderOf, pathInFolder } from "../scope/outputs";

const NOT_ON_WINDOWS = /[<>:"|?*]|[. ](?:\/|$)|(?:^|\/)(?:con|prn|aux|nul|com\d|lpt\d)(?:[./]|$)/i;

/** Warns of copied files that this machine can hold, and a teammate's may not. */
export function portabilityNotes(outputs: readonly Output[]): Note[] {
  const paths = outputs.filter(folderOf).map(pathInFolder);
  const refused = unique(paths).filter((path) => NOT_ON_WINDOWS.test(path));
  const message = `Windows does not allow the name of ${someOf(refused)}.`;
  return refused.length > 0 ? [warning("not-portable", message, { fix: "Rename the file." })] : [];
}
