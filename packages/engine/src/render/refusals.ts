import { label, PalmError } from "@palm/core/internal";
import { type Entry, INLINE_SOURCE } from "@palm/manifest";
import { installHint } from "../hints";
import { commandLine } from "../scope/scope";
import type { Remedy, Workspace } from "../workspace/workspace";
import type { Refusal } from "./job";

/** The command that installs an entry which a run has left out. */
export function hintAfterwards(
  workspace: Workspace,
  { wanted, remedy, yieldsToForce }: Refusal,
): string | undefined {
  const source = wanted.source.name;
  if (remedy) return remedyHint(workspace, source, wanted.entry, remedy);
  const names = [label((wanted.plugin ?? wanted).entry)];
  return yieldsToForce ? installHint(workspace, { source, names, flags: ["--force"] }) : undefined;
}

function remedyHint(
  workspace: Workspace,
  source: string,
  entry: Entry,
  { as, targets, exclude }: Remedy,
): string {
  const flags = [...(as ? ["--as", as] : []), ...(exclude ? ["--exclude", exclude.join(",")] : [])];
  return installHint(workspace, { source, names: [label(entry)], targets, flags });
}

/** The error for a refusal that ends the run. Nothing of the command has been done, so its hint does all of it. */
export function cannotInstall(workspace: Workspace, refusal: Refusal, isInstalled: boolean): PalmError {
  const { scope } = workspace;
  const { wanted, error, isGone, yieldsToForce, remedy } = refusal;
  const { entry, source, plugin } = wanted;
  const installing = workspace.installing?.source === source.name ? workspace.installing : undefined;
  const message = `Cannot install ${label(entry)} from ${source.name}. ${error.message}`;
  const failure = (hint: string | undefined, text = message): PalmError =>
    new PalmError(error.code, text, { hint });
  const apart = (subject: Entry, options: Remedy): string =>
    installing
      ?.apart(subject, options)
      .map((words) => commandLine(scope, words))
      .join(" && ") ?? remedyHint(workspace, source.name, subject, options);

  if (isGone && isInstalled)
    return failure(
      commandLine(scope, ["remove", label(entry)]),
      `${label(entry)} is no longer in ${source.name}. Put it back, or remove it:`,
    );
  if (error.hint !== undefined) return failure(error.hint);
  if (remedy) return failure(apart(entry, remedy));
  if (yieldsToForce)
    return failure(installing ? commandLine(scope, installing.forced()) : hintAfterwards(workspace, refusal));
  if (source.name === INLINE_SOURCE) return failure(commandLine(scope, ["install", "--help"]));
  if (!plugin) return failure(installHint(workspace, { source: source.name }));
  const exclude = [...(plugin.entry.exclude ?? []), label(entry)];
  return failure(apart(plugin.entry, { exclude }), `${message}\nTo install the rest of the plugin:`);
}
