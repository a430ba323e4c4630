import { label, type Note, type Output, PalmError, someOf, unique, warning } from "@palm/core/internal";
import { folderOf, pathInFolder } from "../scope/outputs";
import { targetsOf } from "../scope/scope";
import type { Site } from "../scope/site";
import type { Built } from "./render-entry";

const NOT_ON_WINDOWS = /[<>:"|?*]|[. ](?:\/|$)|(?:^|\/)(?:con|prn|aux|nul|com\d|lpt\d)(?:[./]|$)/i;

function nameProblem(outputs: readonly Output[]): string | undefined {
  const paths = outputs.filter(folderOf).map(pathInFolder);
  const refused = unique(paths).filter((path) => NOT_ON_WINDOWS.test(path));
  return refused.length > 0 ? `Windows does not allow the name of ${someOf(refused)}.` : undefined;
}

/** Warns of copied files that this machine can hold, and a teammate's may not. */
export function portabilityNotes(outputs: readonly Output[]): Note[] {
  const message = nameProblem(outputs);
  return message ? [warning("not-portable", message, { fix: "Rename the file." })] : [];
}

/** On Windows, Node would write such a name all the same, as a hidden stream or a file that git cannot open. */
export function unwritableNames({ probe }: Site, outputs: readonly Output[] = []): PalmError | undefined {
  const message = probe.platform === "win32" ? nameProblem(outputs) : undefined;
  return message ? new PalmError("E_UNSAFE", message) : undefined;
}

/** On Windows, says which of these programs a harness starts with an `sh` that is not there. */
export function missingShellNotes(site: Site, built: readonly Built[]): Note[] {
  const { platform, env, exists } = site.probe;
  if (platform !== "win32") return [];
  // The other harnesses' hooks find Git's own shell.
  const looksOnPath = ({ entry }: Built, id: string): boolean =>
    entry.kind === "mcp" || targetsOf(site, [id]).some(({ hooks }) => hooks?.sharesLineWithPowerShell);
  const needing = built.filter((item) =>
    item.runs?.some(({ target, command }) => command.startsWith("sh ") && looksOnPath(item, target)),
  );
  const folders = (env.PATH ?? env.Path ?? "").split(";").filter(Boolean);
  if (needing.length === 0 || folders.some((folder) => exists(`${folder}/sh.exe`))) return [];
  const names = someOf(needing.map(({ entry }) => label(entry)));
  const message = `Some harnesses start ${names} with sh, which is not on the PATH. Add the bin folder of Git for Windows to it.`;
  return [warning("manual-step", message)];
}
