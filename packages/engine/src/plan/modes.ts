import { type Note, plural, warning } from "@palm/core/internal";
import type { Change } from "@palm/disk/internal";
import { pasted } from "../hints";
import { pathInside, repositoryOf } from "../scope/paths";
import type { Workspace } from "../workspace/workspace";

/** Git on Windows adds every new file without the executable bit, and such a script would not start on other systems. */
export function unmarkedScriptNotes({ scope, disk }: Workspace, changes: readonly Change[]): Note[] {
  const { platform, cwd } = scope.context;
  if (platform !== "win32" || scope.name === "global" || !repositoryOf(scope.root)) return [];
  const fresh = changes.filter(
    ({ path, content }) => content?.executable && disk.state(path).type !== "file",
  );
  const paths = fresh.map(({ path }) => pathInside(cwd, path) ?? path);
  const message = `Windows cannot mark ${plural(paths.length, "new script")} as executable for other systems. Tell git before you commit:`;
  return paths.length > 0
    ? [warning("manual-step", message, { hint: pasted(scope, ["git", "add", "--chmod=+x", ...paths]) })]
    : [];
}
