import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { PalmError, systemCode } from "@palm/core/internal";
import { declareServer } from "@palm/engine";
import { reportOutcome } from "../output/report";
import type { CommandHandler } from "../session";
import { helpCommand, usageError } from "../usage";

export const run: CommandHandler = async ([name, ...rest], flags, session) => {
  if (rest.length > 0) throw usageError("Give each argument with --arg.", "install");
  const { command, arg: args, env, url, header: headers, transport, target: targets, literal } = flags;
  const file = flags.snippet;
  const snippet = file === undefined ? undefined : { file, text: await readSnippet(file) };
  const request = { name, command, args, env, url, headers, transport, targets, snippet, literal };
  return reportOutcome(await session.write(declareServer, request), session);
};

async function readSnippet(file: string): Promise<string> {
  try {
    return file === "-" ? await text(process.stdin) : readFileSync(file, "utf8");
  } catch (cause) {
    const code = systemCode(cause) === "ENOENT" ? "E_NOT_FOUND" : "E_IO";
    throw new PalmError(code, `Could not read the snippet ${file}.`, { hint: helpCommand("install"), cause });
  }
}
