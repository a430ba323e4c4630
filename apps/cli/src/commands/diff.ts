import { diff } from "@palm/engine";
import { printAside, printLine } from "../output/terminal";
import type { CommandHandler } from "../session";

export const run: CommandHandler = async ([name], _, { context }) => {
  const items = await diff(context, name);
  return {
    items,
    print: () =>
      items.length > 0
        ? printLine(items.map((item) => item.diff).join("\n"))
        : printAside("No edits: everything is as palm wrote it."),
  };
};
