import { groupBy, label, PalmError, plural, settled, spaced, truncate } from "@palm/core/internal";
import { type Hit, listTargets, type SearchResult, search } from "@palm/engine";
import type { Flags } from "../flags";
import { fit, printAside, printLine, printTable, widthOf } from "../output/terminal";
import { type CommandHandler, type CommandResult, printResult, type Session } from "../session";
import { run as install } from "./install";
import { update } from "./writing";

/** Each hit takes three lines of a terminal. */
const MAX_ON_TERMINAL = 10;

export const run: CommandHandler = async (words, flags, session) => {
  const isShort = process.stdout.isTTY && !flags.json;
  const limit = flags.all ? Number.POSITIVE_INFINITY : isShort ? MAX_ON_TERMINAL : undefined;
  const result = await search(session.context, { query: words.join(" "), kind: flags.kind, limit });
  const listing = listingOf(result, words.join(" "), flags);
  const open = result.items.filter(({ request, installed }) => request && !installed);
  if (!session.isInteractive || !process.stdout.isTTY || open.length === 0) return listing;
  session.pause();
  printResult(listing, flags);
  const picked = await pickHits(open);
  return installHits(picked, flags, inScopeOf(result, session));
};

function listingOf(
  { items, total, searched, notes }: SearchResult,
  query: string,
  { json }: Flags,
): CommandResult {
  const isComplete = !notes.some(({ code }) => code === "not-searched");
  const failure = new PalmError("E_NETWORK", "No catalogue or service could be searched.");
  return {
    items: items.map(({ request: _, ...hit }) => hit),
    fields: { total, complete: isComplete },
    // Only hits go to stdout.
    notes: notes.filter(({ level }) => json || level === "warning"),
    failure: searched === 0 ? failure : undefined,
    print: () => (process.stdout.isTTY ? items.forEach(printHit) : printTable(items.map(rowOf))),
    summarise() {
      const say = (text: string): void => printAside(fit(text, process.stderr));
      for (const { level, message } of notes) if (level === "info") say(message);
      if (total > items.length) say(`The best ${items.length} of ${total} hits. --all shows the rest.`);
      if (total > 0 || searched === 0) return;
      say(
        isComplete
          ? `Found nothing for "${query}".`
          : `The search was incomplete. The ${plural(searched, "place")} that palm could search had no hit.`,
      );
    },
  };
}

function tagsOf({ installed, forbidden, problem, deprecated, hostedAt }: Hit): string[] {
  const tags = [
    installed && "installed",
    forbidden && "forbidden by policy",
    problem && "cannot be installed",
    deprecated && "deprecated",
    hostedAt && `in ${hostedAt}`,
  ];
  return tags.flatMap((tag) => (tag ? `[${tag}]` : []));
}

function remarkOn({ description, installs }: Hit): string {
  return (
    description ||
    (installs === undefined ? "" : `From the skills.sh index, with ${plural(installs, "install")}`)
  );
}

const nextStep = (hit: Hit): string => hit.install ?? hit.forbidden ?? hit.problem ?? "";

function rowOf(hit: Hit): string[] {
  const command = nextStep(hit).replaceAll("\n", "; ");
  return [hit.kind, hit.name, hit.source, spaced(...tagsOf(hit), remarkOn(hit)), command];
}

/** The command stays whole, to be pasted. */
function printHit(hit: Hit): void {
  printLine(fit(spaced(label(hit), ` ${hit.source}`, ...tagsOf(hit)), process.stdout, 2));
  if (remarkOn(hit)) printLine(truncate(`  ${remarkOn(hit)}`, widthOf(process.stdout)));
  printLine(hit.install ? hit.install.replace(/^/gm, "  ") : fit(`  ${nextStep(hit)}`));
}

/** Looking is a search's job, so leaving the list is no failure. */
async function pickHits(hits: readonly Hit[]): Promise<Hit[]> {
  const { pickNames } = await import("../picker");
  // A source can have one name twice, and only the command's own word tells the two apart.
  const nameOf = (hit: Hit): string => `${hit.request?.names[0]} (${hit.source})`;
  const choices = hits.map((hit) => ({ name: nameOf(hit), remark: remarkOn(hit) }));
  const names = await settled(pickNames("Install any of these?", choices), ["E_CANCELLED"]);
  return names instanceof PalmError ? [] : hits.filter((hit) => names.includes(nameOf(hit)));
}

/** In the home folder a search is for the user's own set-up, with or without `-g`. */
function inScopeOf({ global }: SearchResult, session: Session): Session {
  return {
    ...session,
    context: { ...session.context, global },
    write: (command, request) =>
      session.write((context, all) => command({ ...context, global }, all as typeof request), request),
  };
}

/** Runs the hits' commands in turn, one for each source or server, and stops at the first that fails. */
async function installHits(
  hits: readonly Hit[],
  { verbose }: Flags,
  session: Session,
): Promise<CommandResult> {
  const requests = hits.flatMap(({ request }) => request ?? []);
  if (requests.length === 0) return { items: [] };
  const known = await listTargets(session.context);
  const hasTargets = known.some(({ enabled, detected }) => enabled || detected);
  let target = hasTargets ? undefined : await (await import("../picker")).pickTargets(known);
  const bySource = groupBy(requests, ({ source, root, names }) =>
    [source, root, source === "mcp" && names].join(" "),
  );
  for (const group of bySource.values()) {
    const [{ source, root }] = group;
    const steps = [
      ...(group.some(({ needsUpdate }) => needsUpdate) ? [() => update([source], {}, session)] : []),
      () => install([source, ...group.flatMap(({ names }) => names)], { root, target }, session),
    ];
    for (const step of steps) {
      const result = await step().finally(session.pause);
      if (result.failure) return result;
      printResult(result, { verbose });
    }
    // The first install has saved them.
    target = undefined;
  }
  return { items: [] };
}
