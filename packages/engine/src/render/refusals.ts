import { helpFor, type Kind, label, type NextCommand, omit, PalmError, uniqueBy } from "@palm/core/internal";
import { type Entry, INLINE_SOURCE, isSameEntry } from "@palm/manifest";
import { takes } from "@palm/targets";
import { AGAIN } from "../hints";
import { parseSelector } from "../selector";
import type { Wanted } from "../workspace/wanted";
import type { Installing, Workspace } from "../workspace/workspace";
import type { Refusal } from "./job";

/** The command that installs these from a source once this run is over, or with no names lists it. */
export function installNext(
  { scope: { call }, installing }: Workspace,
  source: string,
  names: readonly string[] = [],
): NextCommand {
  if (installing?.source !== source || call.run !== "install") return { run: "install", source, names };
  const { sourceName, root } = call;
  const { at } = suitedTo(
    call,
    names.flatMap((name) => parseSelector(name).kind ?? []),
  );
  const targets = laterTargets(call, installing);
  return { run: "install", source: call.source, sourceName, root, at, names, targets };
}

/** Once a run has made a manifest with its targets, naming them again would only narrow an entry. */
function laterTargets(call: NextCommand, { firstTargets }: Installing): NextCommand["targets"] {
  return !firstTargets || call.dryRun ? call.targets : undefined;
}

/** Without the options that are refused unless one of these kinds is there to take them. */
function suitedTo(call: NextCommand, kinds: readonly Kind[]): NextCommand {
  const idle = (["at", "only", "exclude"] as const).filter(
    (key) => !kinds.some((kind) => takes({ kind }, key)),
  );
  return omit({ ...call }, [...idle, "review"]);
}

/** The command that installs an entry which a run has left out. */
export function nextAfterwards(
  workspace: Workspace,
  { wanted, remedy, next }: Refusal,
): readonly NextCommand[] {
  if (next.length > 0 || !remedy) return next;
  const { entry } = remedy.force ? (wanted.requiredBy ?? wanted) : wanted;
  return [{ ...installNext(workspace, wanted.source.name, [label(entry)]), as: entry.as, ...remedy }];
}

/** The options with which one entry can go in. */
export interface EntryRemedy {
  entry: Entry;
  remedy: Refusal["remedy"];
}

/** The commands that do all that was typed, with each remedy for its entry alone. */
export function apart(
  call: NextCommand,
  installing: Installing,
  remedies: readonly EntryRemedy[],
): NextCommand[] {
  const { picked, firstTargets } = installing;
  const pickOf = (entry: Entry): Installing["picked"][number] | undefined =>
    picked.find((one) => isSameEntry(one.entry, entry));
  const own = remedies.map(({ entry }) => pickOf(entry)).filter((one) => one?.typed !== undefined);
  const others = picked.filter((one) => !own.includes(one)).map(({ entry }) => entry.kind);
  const names = (installing.names ?? call.names)?.filter((name) => !own.some((one) => one?.typed === name));
  // A first install would take the narrower targets for the project's.
  const startsFirst = firstTargets && remedies.some(({ remedy }) => remedy?.targets);
  const later = laterTargets(call, installing);
  return [
    ...(startsFirst ? [{ run: "init", targets: firstTargets }] : []),
    ...remedies.map(({ entry, remedy }, index) => {
      const one = pickOf(entry);
      return {
        ...suitedTo(call, one ? [entry.kind] : []),
        names: [(installing.names && one?.typed) || label(entry)],
        all: false,
        as: one && call.as,
        targets: index === 0 ? call.targets : later,
        ...remedy,
      };
    }),
    ...(others.length > 0 ? [{ ...suitedTo(call, others), names, targets: later }] : []),
  ];
}

/** The error for a refusal that ends the run. Nothing of the command has been done, so its hint does all of it, with the remedies for the `later` refusals too. */
export function cannotInstall(
  workspace: Workspace,
  refused: Refusal,
  { isInstalled, later }: { isInstalled: boolean; later: readonly Refusal[] },
): PalmError {
  const { wanted, code, hint, isGone, remedy } = refused;
  const { entry, source, requiredBy: plugin } = wanted;
  const installing = workspace.installing?.source === source.name ? workspace.installing : undefined;
  const message = `Cannot install ${label(entry)} from ${source.name}. ${refused.message}`;
  const failure = (next: NextCommand | readonly NextCommand[], text = message): PalmError =>
    new PalmError(code, text, { next, hint });
  const { call } = workspace.scope;
  const further = later
    .filter((other) => other.remedy && other.wanted.source.name === source.name)
    .map((other) => ({ entry: other.wanted.entry, remedy: other.remedy }));
  const remedied = (subject: Wanted, options: Refusal["remedy"]): readonly NextCommand[] => {
    const all = uniqueBy([{ entry: subject.entry, remedy: options }, ...further], (one) => label(one.entry));
    if (installing) return apart(call, installing, all);
    // What `create` would have written is not there to install.
    if (call.run === "create") return [{ ...AGAIN, ...options }];
    return nextAfterwards(workspace, { ...refused, wanted: subject, remedy: options });
  };

  const vanished = `${label(entry)} is no longer in ${source.name}. Put it back, or remove it:`;
  if (isGone && isInstalled) return failure({ run: "remove", names: [label(entry)] }, vanished);
  if (hint !== undefined || refused.next.length > 0) return failure(refused.next);
  if (remedy)
    return failure(remedy.force && installing ? { ...AGAIN, force: true } : remedied(wanted, remedy));
  if (source.name === INLINE_SOURCE) return failure(helpFor("install").next);
  if (!plugin) return failure(installNext(workspace, source.name));
  const exclude = [...(plugin.entry.exclude ?? []), label(entry)];
  return failure(remedied(plugin, { exclude }), `${message}\nTo install the rest of the plugin:`);
}
