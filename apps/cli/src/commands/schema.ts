import { schema } from "@palm/engine";
import { printJson } from "../output/terminal";
import type { CommandHandler } from "../session";

export const run: CommandHandler = async (_args, _flags, { context }) => {
  const document = schema(context);
  return { items: [], fields: { schema: document }, print: () => printJson(document) };
};
