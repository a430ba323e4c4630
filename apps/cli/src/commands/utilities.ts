import { formatBytes, PalmError } from "@palm/core/internal";
import * as engine from "@palm/engine";
import { printAside, printJson, printLine } from "../output/terminal";
import type { CommandHandler } from "../session";

export const cache: CommandHandler = async ([action], { dryRun }, { context }) => {
  if (action !== "clean")
    throw new PalmError("E_USAGE", "The only thing to do with the cache is to clean it.", {
      hint: "palm cache clean",
    });
  const { path, bytes } = await engine.cleanCache(context, { dryRun });
  const print = (): void => printLine(`${dryRun ? "Would free" : "Freed"} ${formatBytes(bytes)} in ${path}`);
  return { items: [], fields: { path, bytes }, print };
};

export const diff: CommandHandler = async ([name], _, { context }) => {
  const items = await engine.diff(context, name);
  if (items.length === 0)
    return { items, print: () => printAside("No edits: everything is as palm wrote it.") };
  return { items, print: () => printLine(items.map((item) => item.diff).join("\n")) };
};

export const schema: CommandHandler = async (_args, _flags, { context }) => {
  const document = engine.schema(context);
  return { items: [], fields: { schema: document }, print: () => printJson(document) };
};
