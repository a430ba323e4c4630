import { oneLine, plural } from "@palm/core/internal";
import { browse, install, type Listing, listTargets, type Offered, sync } from "@palm/engine";
import { SERVER_FLAGS } from "../command-table";
import type { Flags } from "../flags";
import { reportOutcome } from "../output/report";
import { fit, printAside, printTable } from "../output/terminal";
import type { CommandHandler, CommandResult, Session } from "../session";
import { usageError } from "../usage";
import { run as installServer } from "./install-mcp";

const FOR_A_SOURCE = ["all", "grep", "as", "at", "category", "name", "root", "only", "exclude"] as const;

function refuseFlags(flags: Flags, names: readonly (keyof Flags)[], reason: string): void {
  const stray = names.find((name) => flags[name] !== undefined);
  if (stray) throw usageError(`--${stray} ${reason}.`, "install");
}

export const run: CommandHandler = async ([source, ...typed], flags, session) => {
  const { context, isInteractive, pause } = session;
  if (source === "mcp") {
    refuseFlags(flags, FOR_A_SOURCE, "needs a source");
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
  const request = { source, sourceName, root, names, all, as, at, category, only, exclude, targets };
  return reportOutcome(await session.write(install, request), session);
};

async function askWhatToInstall(
  listing: Listing,
  { context, flags }: Session,
): Promise<{ names: string[]; targets?: string[] }> {
  const { pick, pickTargets } = await import("../picker");
  const known = await listTargets(context);
  const items = listing.items.filter(({ problem }) => !problem);
  const others = listing.items.length - items.length;
  if (others > 0)
    printWrappedAside(
      `Not shown: ${others} more, hosted elsewhere or unusable. To list all, end this command with | cat.`,
    );
  printNewerBranch(listing);
  const names = await pick({ ...listing, items });
  const hasTargets = flags.target || known.some(({ enabled, detected }) => enabled || detected);
  return { names, targets: hasTargets ? flags.target : await pickTargets(known) };
}

function printNewerBranch({ newerBranch }: Pick<Listing, "newerBranch">): void {
  if (newerBranch)
    printWrappedAside(
      `Its branch ${newerBranch} has moved on since its last release. Add #${newerBranch} to the source to see that.`,
    );
}

function listingOutcome(
  { items, passedOver: _, ...source }: Listing,
  grep: string | undefined,
): CommandResult {
  const from = [source.source, source.version].filter(Boolean).join(" ");
  return {
    items,
    fields: source,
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
  install: elsewhere,
}: Offered): string {
  if (elsewhere) return `[hosted elsewhere] ${elsewhere}`;
  if (problem) return `[cannot be installed] ${problem}`;
  const tags = [
    installed && "installed",
    program && "runs code",
    members && plural(members.length, "member"),
  ];
  return [...tags.filter(Boolean).map((tag) => `[${tag}]`), description].join(" ");
}

function printWrappedAside(text: string): void {
  printAside(fit(text, process.stderr));
}
