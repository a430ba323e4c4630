import { formatBytes, PalmError } from "@palm/core/internal";
import { cleanCache } from "@palm/engine";
import { printLine } from "../output/terminal";
import type { CommandHandler } from "../session";

export const run: CommandHandler = async ([action], { dryRun }, { context }) => {
  if (action !== "clean")
    throw new PalmError("E_USAGE", "The only thing to do with the cache is to clean it.", {
      hint: "palm cache clean",
    });
  const { path, bytes } = await cleanCache(context, { dryRun });
  return {
    items: [],
    fields: { path, bytes },
    print: () => printLine(`${dryRun ? "Would free" : "Freed"} ${formatBytes(bytes)} in ${path}`),
  };
};
