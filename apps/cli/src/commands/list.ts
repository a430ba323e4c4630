import { plural } from "@palm/core/internal";
import { type Installed, listInstalled, listSources, listTargets } from "@palm/engine";
import { layerText } from "../output/items";
import { printAside, printTable } from "../output/terminal";
import type { CommandHandler, CommandResult } from "../session";

export const run: CommandHandler = async ([subject], flags, { context }) => {
  if (subject === "sources") {
    return table(await listSources(context), ({ name, ref, version, entries, baseline }) => [
      name,
      ref ?? "",
      version ?? "",
      plural(entries, "entity", "entities"),
      ...(baseline ? ["baseline"] : []),
    ]);
  }
  if (subject === "targets") {
    return table(await listTargets(context), ({ name, title, enabled, detected }) => {
      return [name, title, enabled ? "in palm.yaml" : detected ? "detected" : ""];
    });
  }
  const items = await listInstalled(context, subject, flags);
  const hasLayers = items.some(({ layer }) => layer === "baseline" || layer === "local");
  const installedRow =
    ({ namesTargets = false, hasVersion = false, hasSource = true }) =>
    ({ kind, name, source, version, targets, enabled, tokens, ...rest }: Installed): string[] => [
      kind,
      name,
      ...(hasSource ? [source] : []),
      ...(hasVersion ? [version ?? ""] : []),
      ...(hasLayers ? [layerText(rest)] : []),
      ...(flags.tokens ? [tokens === undefined ? "" : `~${tokens} tokens`] : []),
      !enabled ? "(disabled)" : namesTargets ? targets.join(",") : plural(targets.length, "target"),
      ...(rest.patch ? ["patched"] : []),
      ...(rest.offForYou ? [`off for you in ${rest.offForYou.join(",") || "none"}`] : []),
    ];
  const shorter = [installedRow({ hasVersion: true }), installedRow({}), installedRow({ hasSource: false })];
  return table(items, installedRow({ hasVersion: true, namesTargets: true }), shorter);
};

type ToRow<T> = (item: T) => string[];

function table<T extends object>(items: T[], toRow: ToRow<T>, shorter: ToRow<T>[] = []): CommandResult {
  return {
    items,
    print: () =>
      items.length > 0
        ? printTable(items.map(toRow), ...shorter.map((form) => items.map(form)))
        : printAside("Nothing is installed."),
  };
}
