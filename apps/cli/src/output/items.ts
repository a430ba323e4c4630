import { groupBy, isPlugin, type Kind, plural, someOf, spaced } from "@palm/core/internal";
import type { InLayer, Status, Switched } from "@palm/engine";
import { align, type Mark } from "./terminal";

export type ShownItem = Omit<Switched, "managed">;
type Items = readonly [ShownItem, ...ShownItem[]];

export const MARKS: Record<Status, Mark | undefined> = {
  added: "+",
  changed: "~",
  restored: "~",
  enabled: "+",
  disabled: "-",
  removed: "-",
  unchanged: undefined,
};

/** More like items than this share one line. */
const MAX_RUN = 5;

/** The lines for the items that change, within `width` where that can be. */
export function itemLines(
  items: readonly ShownItem[],
  { width, folds }: { width: number; folds: boolean },
): { text: string; mark: Mark | undefined }[] {
  const changing = items.filter(({ status }) => MARKS[status]);
  const members = groupBy(changing, (item) => (folds ? pluginOf(item, changing) : undefined));
  const alike = groupBy(
    members.get(undefined) ?? [],
    (item) => `${item.kind} ${item.status} ${originOf(item)}`,
  );
  const runs = [...alike.values()].filter(({ length }) => folds && length > MAX_RUN);
  const inRuns = new Set(runs.flat());
  const singles = (members.get(undefined) ?? []).filter((item) => !inRuns.has(item));

  // Each line has as many of its paths as the window has room for. `describe` shows them all.
  const table = (maxPaths: number): string[] =>
    align(
      singles.map((item) => [
        item.kind,
        item.name,
        originOf(item),
        detailOf(item, members.get(item), maxPaths),
      ]),
    );
  const lines = [2, 1].map(table).find((all) => all.every(({ length }) => length <= width)) ?? table(0);
  return [
    ...singles.map(({ status }, index) => ({ text: lines[index] ?? "", mark: MARKS[status] })),
    ...runs.map((run) => ({ text: runLine(run, width), mark: MARKS[run[0].status] })),
  ];
}

/** The plugin that an item comes or goes with. A member that merely changes is news of its own. */
function pluginOf(
  { plugin, source, status, reason }: ShownItem,
  all: readonly ShownItem[],
): ShownItem | undefined {
  if (plugin === undefined || reason || status === "changed") return undefined;
  return all.find(
    (other) => isPlugin(other) && other.name === plugin && other.source === source && other.status === status,
  );
}

function originOf({ source, version, status, reason, layer, neededBy }: ShownItem): string {
  const needed = neededBy && status === "added" ? `needed by ${someOf(neededBy, 2)}` : undefined;
  const remark =
    reason ?? needed ?? (["restored", "enabled", "disabled"].includes(status) ? status : undefined);
  return spaced(source, version, layer === "local" && [layer], remark && [remark]);
}

function detailOf({ paths }: ShownItem, members: Items | undefined, maxPaths: number): string {
  if (members) return countKinds(members);
  return maxPaths > 0 ? someOf(paths, maxPaths).replace(/ and (\d+) more$/, " +$1") : "";
}

/** As in `14 skills, 1 hook`. */
export function countKinds(items: readonly { kind: Kind }[]): string {
  return [...groupBy(items, ({ kind }) => kind)]
    .map(([kind, { length }]) => plural(length, kind === "mcp" ? "MCP server" : kind))
    .join(", ");
}

/** Names as many as the window has room for, and in a pipe all. */
function runLine(run: Items, width: number): string {
  const names = run.map(({ name }) => name);
  const lineWith = (count: number): string =>
    [countKinds(run), originOf(run[0]), count > 0 && someOf(names, count)].filter(Boolean).join("  ");
  if (lineWith(names.length).length <= width) return lineWith(names.length);
  return lineWith(names.findIndex((_, index) => lineWith(index + 1).length > width));
}

export function layerText({ layer, baseline }: Partial<InLayer>): string {
  return spaced(layer, baseline);
}
