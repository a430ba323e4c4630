import { below, type Note, type Output, someOf, unique, warning } from "@palm/core/internal";

const NOT_ON_WINDOWS = /[<>:"|?*]|[. ](?:\/|$)|(?:^|\/)(?:con|prn|aux|nul|com\d|lpt\d)(?:[./]|$)/i;

/** Warns of copied files that this machine can hold, and a teammate's may not. */
export function portabilityNotes(outputs: readonly Output[]): Note[] {
  const paths = outputs.flatMap((output) =>
    output.type === "file" && output.folder ? below(output.path, output.folder) : [],
  );
  const refused = unique(paths).filter((path) => NOT_ON_WINDOWS.test(path));
  if (refused.length === 0) return [];
  return [
    warning("not-portable", `Windows does not allow the name of ${someOf(refused)}.`, {
      fix: "Rename the file.",
    }),
  ];
}
