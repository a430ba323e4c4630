import { groupBy, plural } from "@palm/core/internal";
import { type Scanned, scan } from "@palm/engine";
import { align, printAside, printLine, printTable } from "../output/terminal";
import type { CommandHandler } from "../session";

export const run: CommandHandler = async (_, flags, { context }) => {
  const { items, targets, notes } = await scan(context, { targets: flags.target });
  // Harnesses that load an item in the same way share one row.
  const rows = [...groupBy(items, ({ target: _, sharedWith: __, ...rest }) => JSON.stringify(rest)).values()];
  return {
    items,
    notes,
    fields: { targets },
    print: () =>
      process.stdout.isTTY
        ? printForReading(rows)
        : printTable(rows.map((same) => [...cellsOf(same), same[0].path, ...remarksOn(same[0])])),
    summarise() {
      const off = rows.filter(([{ enabled }]) => !enabled).length;
      printAside(
        targets.length === 0
          ? "Found no harness here. Name one with --target."
          : `${plural(rows.length, "item")}${off > 0 ? `, ${off} off,` : ""} for ${targets.join(", ")}.`,
      );
    },
  };
};

type ScanRow = [Scanned, ...Scanned[]];

function cellsOf(same: ScanRow): string[] {
  const [{ kind, name, enabled, managed }] = same;
  return [
    kind,
    name,
    enabled ? "on" : "off",
    managed ? "palm" : "other",
    same.map(({ target }) => target).join(","),
  ];
}

function remarksOn({ event, commands, url, secrets, differsFrom }: Scanned): string[] {
  return [
    ...commands.map((command) => `runs${event ? ` on ${event}` : ""}: ${command}`),
    ...(url ? [`calls: ${url}`] : []),
    ...secrets.map((secret) => `secret: ${secret}`),
    ...(differsFrom.length > 0 ? [`differs from: ${differsFrom.join(", ")}`] : []),
  ];
}

/** Under a heading for each place, and with nothing cut off, since a command's end matters as much as its start. */
function printForReading(rows: readonly ScanRow[]): void {
  const placeOf = ([{ name, path }]: ScanRow): string => {
    const slash = path.lastIndexOf("/");
    return slash !== -1 && path.slice(slash + 1).split(".")[0] === name ? path.slice(0, slash + 1) : path;
  };
  for (const [place, here] of groupBy(rows, placeOf)) {
    printLine(place);
    for (const [index, line] of align(here.map(cellsOf)).entries()) {
      printLine([`  ${line}`, ...remarksOn((here[index] as ScanRow)[0])].join("\n      "));
    }
  }
}
