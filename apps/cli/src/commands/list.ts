import { plural } from "@palm/core/internal";
import { listInstalled, listSources, listTargets } from "@palm/engine";
import { printAside, printTable } from "../output/terminal";
import type { Handler, Outcome } from "../session";

export const run: Handler = async ([subject], flags, { context }) => {
  if (subject === "sources") {
    return table(await listSources(context), ({ name, ref, version, entries }) => [
      name,
      ref ?? "",
      version ?? "",
      plural(entries, "entity", "entities"),
    ]);
  }
  if (subject === "targets") {
    return table(await listTargets(context), ({ name, title, enabled, detected }) => {
      return [name, title, enabled ? "in palm.yaml" : detected ? "detected" : ""];
    });
  }
  return table(
    await listInstalled(context, subject, flags),
    ({ kind, name, source, version, targets, enabled, tokens }) => {
      return [
        kind,
        name,
        source,
        version ?? "",
        ...(flags.tokens ? [tokens === undefined ? "" : `~${tokens} tokens`] : []),
        enabled ? targets.join(",") : "(disabled)",
      ];
    },
  );
};

function table<T extends object>(items: T[], toRow: (item: T) => string[]): Outcome {
  return {
    items,
    print: () => (items.length > 0 ? printTable(items.map(toRow)) : printAside("Nothing is installed.")),
  };
}
