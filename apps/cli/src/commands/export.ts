import { joinPath, type Kind, plural } from "@palm/core/internal";
import { exportPlugin } from "@palm/engine";
import { countKinds } from "../output/items";
import { printAside, printLine, printTable } from "../output/terminal";
import type { CommandHandler } from "../session";
import { usageError } from "../usage";

export const run: CommandHandler = async (
  [source = ""],
  { out, target: targets, check, verbose },
  { context },
) => {
  if (out === undefined) throw usageError("Give --out, the folder to write the plugins to.", "export");
  const { items, changes, notes, failure } = await exportPlugin(context, { source, out, targets, check });
  const kindsOf = (entities: string[]): { kind: Kind }[] =>
    entities.map((entity) => ({ kind: entity.split(":")[0] as Kind }));
  const count = (action: string): number => changes.filter((change) => change.action === action).length;
  return {
    items,
    notes,
    failure,
    fields: { changes },
    print() {
      if (!check)
        printTable(
          items.map(({ path, entities }) => [
            joinPath(out.replace(/\/$/, ""), path),
            countKinds(kindsOf(entities)) || "nothing",
          ]),
        );
      for (const { path, action } of verbose ? changes : []) printLine(path, action === "write" ? "+" : "-");
    },
    summarise() {
      if (changes.length === 0) printAside(`${out} is up to date.`);
      else if (!check) printAside(`Wrote ${plural(count("write"), "file")}, and removed ${count("delete")}.`);
    },
  };
};
