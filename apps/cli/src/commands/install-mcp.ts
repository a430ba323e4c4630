import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { PalmError, systemCode } from "@palm/core/internal";
import { declareServer } from "@palm/engine";
import { writeOptions } from "../flags";
import { reportOutcome } from "../output/report";
import type { CommandHandler } from "../session";

export const run: CommandHandler = async ([name, ...rest], flags, session) => {
  if (rest.length > 0)
    throw new PalmError("E_USAGE", "Give each argument with --arg.", { hint: "palm install --help" });
  const { command, arg: args, env, url, header: headers, transport, target: targets, snippet: file } = flags;
  const snippet = file === undefined ? undefined : { file, text: await readSnippet(file) };
  const request = {
    ...writeOptions(flags),
    name,
    command,
    args,
    env,
    url,
    headers,
    transport,
    targets,
    snippet,
    literal: flags.literal,
  };
  return reportOutcome(await declareServer(session.context, request), session);
};

async function readSnippet(file: string): Promise<string> {
  try {
    return file === "-" ? await text(process.stdin) : readFileSync(file, "utf8");
  } catch (cause) {
    const code = systemCode(cause) === "ENOENT" ? "E_NOT_FOUND" : "E_IO";
    throw new PalmError(code, `Could not read the snippet ${file}.`, { hint: "palm install --help", cause });
  }
}
