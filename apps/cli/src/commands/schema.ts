import { schema } from "@palm/engine";
import { printJson } from "../output/terminal";
import type { Handler } from "../session";

export const run: Handler = async (_args, _flags, { context }) => {
  const document = schema(context);
  return { items: [], fields: { schema: document }, print: () => printJson(document) };
};
