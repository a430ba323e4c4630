import { plural, someOf } from "@palm/core/internal";
import { REMOTE } from "@palm/targets";
import type { ProgramReview, Review } from "./review";
import { formatGroup, groupsOf } from "./wording/group";
import { formatSections } from "./wording/pager";
import { formatBriefProgram, formatProgram, narrowed, present } from "./wording/program";

/** How a review is worded. */
export interface ReviewStyle {
  /** `install` or `update`. */
  verb: string;
  /** Whether a question follows, at which `v` shows the scripts. */
  isAsked: boolean;
}

/** The review as text. It comes from a source, so the caller must make it printable. */
export function formatReview(
  { programs, promptHooks, remoteServers }: Review,
  style: ReviewStyle = { verb: "install", isAsked: false },
): string {
  const also = (names: readonly string[], noun: string, remark: string): string[] =>
    names.length > 0 ? [`  Also ${plural(names.length, noun)} (${remark}): ${someOf(names)}.`] : [];
  const fullView = style.isAsked ? "v" : "--review";
  return [
    formatHeadline(programs, style.verb),
    ...groupsOf(programs.map(narrowed)).map((group) =>
      group.programs.length > 1
        ? formatGroup(group, fullView)
        : formatProgram(group.programs[0], group.number, fullView),
    ),
    ...also(promptHooks, "prompt hook", "text for the model; no program runs"),
    ...also(remoteServers, "remote MCP server", "nothing runs on your machine"),
    "palm itself runs none of this. A yes puts each hash in palm.lock.yaml, where it\nholds for teammates and CI too. Any change to a program asks again.",
  ].join("\n\n");
}

/** What runs, for programs that were allowed by their hash, and so were reviewed before. The caller must make it printable. @beta */
export function formatBriefReview({ programs }: Pick<Review, "programs">, verb: string): string {
  const blocks = groupsOf(programs.map(narrowed)).map((group) =>
    group.programs.length > 1 ? formatGroup(group) : formatBriefProgram(group.programs[0], group.number),
  );
  return [formatHeadline(programs, verb), ...blocks].join("\n");
}

/** What the review leaves out: each target's spelling of the commands, and every file in full. */
export function formatScripts({ programs }: Pick<Review, "programs">): string {
  const sections = formatSections(groupsOf(programs.map(narrowed)));
  return sections.join("\n") || "These programs have no scripts: their commands are all there is.";
}

/** A program that only names remote servers runs nothing here, so those get a sentence of their own. */
function formatHeadline(programs: readonly ProgramReview[], verb: string): string {
  const isRemote = ({ commands }: ProgramReview): boolean =>
    commands.length > 0 && commands.every(({ trigger }) => trigger === REMOTE);
  const local = programs.filter((program) => !isRemote(program));
  // An agent may name several servers.
  const servers = programs
    .filter(isRemote)
    .flatMap(({ commands, trusted }) => commands.map(() => ({ trusted })));
  return present([
    local.length > 0 && `${formatActs(local, "program")} that will run on your machine.`,
    servers.length > 0 && `${formatActs(servers, "remote server")} that will be sent your variables.`,
  ])
    .map((predicate, index) => `${index === 0 ? `This ${verb}` : "It also"} ${predicate}`)
    .join("\n");
}

function formatActs(items: readonly Pick<ProgramReview, "trusted">[], noun: string): string {
  const changed = items.filter(({ trusted }) => trusted).length;
  const added = items.length - changed;
  return present([
    added > 0 && `adds ${plural(added, noun)}`,
    changed > 0 && `changes ${plural(changed, noun)}`,
  ]).join(" and ");
}
