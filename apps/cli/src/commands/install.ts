import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { oneLine, PalmError, plural, systemCode, warning, withTypedName } from "@palm/core/internal";
import {
  browse,
  declareServer,
  install,
  installRegistryServer,
  type Listing,
  listTargets,
  type Offered,
  sync,
} from "@palm/engine";
import { ENTRY_FLAGS, SERVER_FLAGS } from "../command-table";
import { FLAGS, type Flags } from "../flags";
import { reportOutcome } from "../output/report";
import { fit, printAside, printTable } from "../output/terminal";
import type { CommandHandler, CommandResult, Session } from "../session";
import { helpCommand, usageError } from "../usage";

const FOR_A_SOURCE = ["all", "grep", ...ENTRY_FLAGS] as const;

function refuseFlags(flags: Flags, names: readonly (keyof Flags)[], reason: string): void {
  const stray = names.find((name) => flags[name] !== undefined);
  if (stray) throw usageError(`${FLAGS[stray as keyof typeof FLAGS][0].split(" ")[0]} ${reason}.`, "install");
}

export const run: CommandHandler = async ([first, ...rest], flags, session) => {
  const { source, names: typed } =
    first === undefined ? { names: rest } : withTypedName({ source: first, names: rest });
  const { context, isInteractive, pause } = session;
  if (source === "mcp") {
    refuseFlags(
      flags,
      FOR_A_SOURCE.filter((flag) => flag !== "as"),
      "needs a source",
    );
    return installServer(typed, flags, session);
  }
  refuseFlags(flags, SERVER_FLAGS, "goes with palm install mcp");
  if (source === undefined) {
    refuseFlags(flags, [...FOR_A_SOURCE, "target"], "needs a source");
    return reportOutcome(await session.write(sync, {}), session);
  }

  const { all, as, at, category, grep, root, only, exclude, name: sourceName } = flags;
  let [names, targets] = [typed, flags.target];
  if (names.length === 0 && !all) {
    const listing = await browse(context, { source, sourceName, root, grep });
    if (!isInteractive || !process.stdout.isTTY || listing.items.every(({ problem }) => problem))
      return listingOutcome(listing, grep);
    pause();
    ({ names, targets } = await askWhatToInstall(listing, session));
  } else refuseFlags(flags, ["grep"], "filters a listing, so give it no names");
  const request = {
    source,
    sourceName,
    root,
    names,
    all,
    as,
    at,
    category,
    only,
    exclude,
    targets,
    withDeps: flags.withDeps,
  };
  return reportOutcome(await session.write(install, request), session);
};

const installServer: CommandHandler = async ([name, ...rest], flags, session) => {
  const { commandLine = [] } = flags;
  const words = rest.slice(0, rest.length - commandLine.length);
  const address =
    words.length === 1 && /^https?:\/\//.test(words[0] ?? "") && !flags.url ? words[0] : undefined;
  // Without the dashes, palm would take a word such as -y for a flag of its own.
  if (
    (words.length > 0 && !address) ||
    commandLine.length > rest.length ||
    (commandLine.length > 0 && (flags.command || flags.arg))
  )
    throw usageError("Give the server's name, and then its whole command after --.", "install");
  if (commandLine.includes("--allow-exec"))
    throw usageError(
      "All that follows -- is the server's command, so put --allow-exec before it.",
      "install",
    );
  const [command = flags.command, ...after] = commandLine;
  const [args, url] = [flags.arg ?? after, flags.url ?? address];
  const { env, header: headers, transport, target: targets, literal } = flags;
  const file = flags.snippet;
  if (name && /^[^/@:]+\/[^/]+$/.test(name) && (command ?? url ?? file) === undefined) {
    const request = { name, as: flags.as, args, env, headers, transport, targets, literal };
    return reportOutcome(await session.write(installRegistryServer, request), session);
  }
  refuseFlags(flags, ["as"], "needs a source, or a name in the MCP registry");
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

async function askWhatToInstall(
  listing: Listing,
  { context, flags }: Session,
): Promise<{ names: string[]; targets?: string[] }> {
  const { pick, pickTargets } = await import("../picker");
  const known = await listTargets(context);
  const items = listing.items.filter(({ problem }) => !problem);
  const others = listing.items.length - items.length;
  const notShown = `Not shown: ${others} more, which palm cannot install. To list all, end this command with | cat.`;
  if (others > 0) printAside(fit(notShown, process.stderr));
  printNewerBranch(listing);
  const names = await pick({ ...listing, items });
  const hasTargets = flags.target || known.some(({ enabled, detected }) => enabled || detected);
  return { names, targets: hasTargets ? flags.target : await pickTargets(known) };
}

function printNewerBranch({ newerBranch }: Pick<Listing, "newerBranch">): void {
  const advice = `The branch ${newerBranch} has moved on since the last release. Add #${newerBranch} to the source to see that.`;
  if (newerBranch) printAside(fit(advice, process.stderr));
}

function listingOutcome({ items, passedOver, ...source }: Listing, grep: string | undefined): CommandResult {
  const from = [source.source, source.version].filter(Boolean).join(" ");
  return {
    items,
    fields: source,
    notes: passedOver
      .filter(({ path, isError }) => isError && /marketplace\.json$|apm\.ya?ml$/.test(path))
      .map(({ reason }) => warning("left-out", reason)),
    print() {
      printTable(
        items.map((item) => [item.kind, item.selector.slice(item.kind.length + 1), oneLine(remarkOn(item))]),
      );
      if (items.length === 0)
        printAside(`Found nothing ${grep ? `that matches "${grep}"` : "to install"} in ${from}.`);
      else printAside(`${items.length} offered by ${from}. Add names, a glob or --all to install.`);
      printNewerBranch(source);
    },
  };
}

function remarkOn({
  description = "",
  installed,
  program,
  problem,
  members,
  install,
  hostedAt,
}: Offered): string {
  if (install && problem) return `[hosted elsewhere] ${install}`;
  if (problem) return `[cannot be installed] ${problem}`;
  const tags = [
    installed && "installed",
    hostedAt && `in ${hostedAt.split("#")[0]}`,
    program && "runs code",
    members && plural(members.length, "member"),
  ];
  return [...tags.filter(Boolean).map((tag) => `[${tag}]`), description].join(" ");
}
