import { groupBy, plural } from "@palm/core/internal";
import { type Scanned, scan } from "@palm/engine";
import { layerText } from "../output/items";
import { align, fit, fold, printAside, printLine, printTable, widthOf } from "../output/terminal";
import { printTokens } from "../output/tokens";
import type { CommandHandler } from "../session";

export const run: CommandHandler = async (_, flags, { context }) => {
  const { items, targets, inHome, totals, notes } = await scan(context, {
    targets: flags.target,
    tokens: flags.tokens,
  });
  // Harnesses that load an item in the same way share one row.
  const rows = [
    ...groupBy(items, ({ target: _t, sharedWith: _s, tokens: _n, onlyIn: _o, ...rest }) =>
      JSON.stringify(rest),
    ).values(),
  ];
  return {
    items,
    notes,
    fields: { targets, inHome, totals },
    print() {
      if (totals) printTokens(items, totals);
      else if (process.stdout.isTTY) printForReading(rows);
      else printTable(rows.map((same) => [...cellsOf(same), same[0].path, ...remarksOn(same)]));
    },
    summarise() {
      const off = rows.filter(([{ enabled }]) => !enabled).length;
      const count = `${plural(rows.length, "item")}${off > 0 ? `, ${off} off,` : ""} for ${targets.join(", ")}.`;
      const more = inHome > 0 ? `\nThey load ${inHome} more from your home folder: palm scan -g` : "";
      printAside(
        fit(
          targets.length === 0 ? "Found no harness here. Name one with --target." : count + more,
          process.stderr,
        ),
      );
    },
  };
};

type ScanRow = [Scanned, ...Scanned[]];

function cellsOf(same: ScanRow): string[] {
  const [{ kind, name, enabled, managed, plugin }] = same;
  const owner = managed ? "palm" : plugin ? "native" : "other";
  return [kind, name, enabled ? "on" : "off", owner, same.map(({ target }) => target).join(",")];
}

function remarksOn(same: ScanRow): string[] {
  const [{ event, commands, url, secrets, differsFrom, offBecause, plugin, version, kind }] = same;
  const layer = same[0].layer === "baseline" || same[0].layer === "local";
  return [
    ...commands.map((command) => `runs${event ? ` on ${event}` : ""}: ${command}`),
    ...(url ? [`calls: ${url}`] : []),
    ...secrets.map((secret) => `secret: ${secret}`),
    ...(differsFrom.length > 0 ? [`differs from: ${differsFrom.join(", ")}`] : []),
    ...(layer ? [`layer: ${layerText(same[0])}`] : []),
    ...(offBecause ? [`off: ${offBecause}`] : []),
    ...same.flatMap(({ target, onlyIn }) => (onlyIn ? `${target}: only in ${onlyIn}` : [])),
    ...(plugin ? [`plugin: ${plugin}${kind === "plugin" && version ? ` ${version}` : ""}`] : []),
  ];
}

/** Under a heading for each place, and with nothing cut off, since a command's end matters as much as its start. */
function printForReading(rows: readonly ScanRow[]): void {
  const folders = new Map(
    rows.flatMap(([{ kind, plugin, target, path }]) =>
      kind === "plugin" ? [[`${plugin} ${target}`, path]] : [],
    ),
  );
  const placeOf = ([{ name, path, plugin, target }]: ScanRow): string => {
    const slash = path.lastIndexOf("/");
    const isNamed = slash !== -1 && path.slice(slash + 1).split(".")[0] === name;
    return folders.get(`${plugin} ${target}`) ?? (isNamed ? path.slice(0, slash + 1) : path);
  };
  for (const [place, here] of groupBy(rows, placeOf)) {
    printLine(fold(place, 2));
    const lines = align(here.map(cellsOf));
    for (const [index, same] of here.entries()) {
      const [item] = same;
      const line = `  ${lines[index]}`;
      // The heading and the plugin's own row say this for its members.
      const isMember = item.plugin !== undefined && item.kind !== "plugin";
      const remarks = remarksOn(same).filter(
        (remark) => !isMember || !/^plugin: |^off: its plugin/.test(remark),
      );
      printLine(line.length <= widthOf(process.stdout) ? line : fold(line.replaceAll(",", ", "), 4));
      for (const remark of remarks) printLine(fold(remark.replace(/^/gm, "      "), 2));
    }
  }
}
