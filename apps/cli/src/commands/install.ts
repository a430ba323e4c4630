import { oneLine, PalmError } from "@palm/core";
import { browse, install, type Listing, sync } from "@palm/engine";
import type { Flags } from "../flags";
import { reportOutcome } from "../output/report";
import { printAside, printTable } from "../output/terminal";
import type { Handler, Outcome } from "../session";

const NEED_A_SOURCE: readonly (keyof Flags)[] = ["all", "grep", "target", "as", "at", "name"];

export const run: Handler = async ([source, ...typed], flags, { context, isInteractive, pause }) => {
  const { dryRun, force, all, as, at, grep, target: targets, name: sourceName } = flags;
  if (source === undefined) {
    const stray = NEED_A_SOURCE.find((flag) => flags[flag] !== undefined);
    if (stray) throw new PalmError("E_USAGE", `--${stray} needs a source.`, { hint: "palm install --help" });
    return reportOutcome(await sync(context, { dryRun, force }));
  }

  let names = typed;
  if (names.length === 0 && !all) {
    const listing = await browse(context, { source, sourceName, grep });
    if (!isInteractive || !process.stdout.isTTY || listing.items.length === 0) return listingOutcome(listing);
    pause();
    names = await (await import("../picker")).pick(listing);
  } else if (grep !== undefined) {
    throw new PalmError("E_USAGE", "--grep filters a listing, so give it no names.", {
      hint: "palm install --help",
    });
  }
  return reportOutcome(
    await install(context, { source, sourceName, names, all, as, at, targets, dryRun, force }),
  );
};

function listingOutcome({ items, passedOver: _, ...source }: Listing): Outcome {
  const from = [source.source, source.version].filter(Boolean).join(" ");
  return {
    items,
    fields: source,
    print() {
      printTable(
        items.map(({ kind, selector, description = "", installed, problem }) => {
          const remark = problem
            ? `[cannot be installed] ${problem}`
            : `${installed ? "[installed] " : ""}${description}`;
          return [kind, selector.slice(kind.length + 1), oneLine(remark)];
        }),
      );
      if (items.length === 0) printAside(`Found nothing to install in ${from}.`);
      else printAside(`${items.length} offered by ${from}. Add names, a glob or --all to install.`);
    },
  };
}
