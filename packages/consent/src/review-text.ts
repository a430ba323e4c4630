import {
  decode,
  type EntityFile,
  formatBytes,
  groupBy,
  isBinary,
  plural,
  shortCommit,
  someOf,
  unique,
} from "@palm/core/internal";
import { REMOTE } from "@palm/targets";
import { shortHash } from "./allow";
import type { ProgramReview, Review, ReviewedCommand } from "./review";

/** How a review is worded. */
export interface ReviewStyle {
  /** `install` or `update`. */
  verb: string;
  /** Whether a question follows, at which `v` shows the scripts. */
  isAsked: boolean;
}

const SCRIPTS_SHOWN = 5;
/** What 80 columns leave after a program's indent. */
const BODY_WIDTH = 75;

const present = (parts: (string | false | undefined)[]): string[] => parts.flatMap((part) => part || []);

/** The review as text. It comes from a source, so the caller must make it printable. */
export function formatReview(
  { programs, promptHooks, remoteServers }: Review,
  style: ReviewStyle = { verb: "install", isAsked: false },
): string {
  const also = (names: readonly string[], noun: string, remark: string): string[] =>
    names.length > 0 ? [`  Also ${plural(names.length, noun)} (${remark}): ${someOf(names)}.`] : [];
  return [
    formatHeadline(programs, style.verb),
    ...programs.map((program, index) => formatProgram(program, index + 1, style)),
    ...also(promptHooks, "prompt hook", "text for the model; no program runs"),
    ...also(remoteServers, "remote MCP server", "nothing runs on your machine"),
    "palm itself runs none of this. A yes puts each hash in palm.lock.yaml, where it\nholds for teammates and CI too. Any change to a program asks again.",
  ].join("\n\n");
}

/** What runs, for programs that were allowed by their hash, and so were reviewed before. The caller must make it printable. @beta */
export function formatBriefReview({ programs }: Pick<Review, "programs">, verb: string): string {
  const lines = programs.flatMap((program, index) => [
    formatTitle(program, index + 1),
    ...[...program.commands.flatMap(formatCommand), ...formatFolder(program)].map(indented),
  ]);
  return [formatHeadline(programs, verb), ...lines].join("\n");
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

function formatTitle({ kind, name, source, commit }: ProgramReview, number: number): string {
  const version = commit
    ? present([`commit ${shortCommit(commit.id)}`, commit.tag, commit.date]).join(", ")
    : "working tree";
  return `  ${number}. ${kind} ${name}  from ${source}  (${version})`;
}

function formatProgram(program: ProgramReview, number: number, style: ReviewStyle): string {
  const { trusted, hash, commands, targets, skipped, bridges, reads } = program;
  const lines = present([
    trusted && `changes from ${shortHash(trusted)} to ${shortHash(hash)}`,
    ...commands.flatMap(formatCommand),
    commands.some((command) => spellingsOf(command).length > 1) &&
      `  (spelt differently for some targets; ${fullView(style)} shows each)`,
    ...formatTargets(targets),
    skipped.length > 0 && `skipped: ${skipped.join(", ")}`,
    ...(bridges.length > 0
      ? [`bridge: ${bridges.join(", ")}  (palm's own; it translates the hook's input and answer)`]
      : []),
    ...formatFiles(program, style),
    ...reads.slice(0, 20).map(({ path, by }) => `reads: ${path}  (by ${by})`),
    reads.length > 20 && `reads: ${reads.length - 20} more`,
  ]);
  return [formatTitle(program, number), ...lines.map(indented)].join("\n");
}

const indented = (line: string): string => `     ${markBreaks(line)}`;

/** A line break in a command must not pass for a line of the review. */
const markBreaks = (line: string): string => line.replaceAll("\n", "\n         | ");

const fullView = ({ isAsked }: ReviewStyle): string => (isAsked ? "v" : "--review");

/** A command's different spellings, the shortest first. They differ only in what palm adds for a harness. */
function spellingsOf({ forms }: ReviewedCommand): { command: string; targets: string }[] {
  return [...groupBy(forms, ({ command }) => command)]
    .map(([command, same]) => ({
      command,
      targets: unique(same.flatMap(({ target }) => target ?? [])).join(", "),
    }))
    .sort((a, b) => a.command.length - b.command.length);
}

function formatCommand(reviewed: ReviewedCommand): string[] {
  const { trigger, unusedVariant, env, cwd, unpinned } = reviewed;
  const [first] = spellingsOf(reviewed);
  const unused = unusedVariant ? `  (${unusedVariant} dialect; not written for your targets)` : "";
  return present([
    `${trigger}  ${first?.command}${unused}`,
    cwd && `  cwd: ${cwd}`,
    env && `  env: ${env.join(", ") || "none"}`,
    unpinned && `! unpinned: ${unpinned} has no exact version, so it can change without a new question`,
  ]);
}

function formatTargets(targets: ProgramReview["targets"]): string[] {
  const places = targets.map(({ target, paths }) => `${target} (${paths.join(", ")})`);
  const line = `targets: ${places.join(", ")}`;
  return line.length <= BODY_WIDTH ? [line] : ["targets:", ...places.map((place) => `  ${place}`)];
}

function formatFolder({ files, folder, isWholePlugin }: ProgramReview): string[] {
  if (files.length === 0) return [];
  const size = formatBytes(files.reduce((sum, { bytes }) => sum + bytes.length, 0));
  const place = folder
    ? `  ->  ${folder.path}/  (${folder.isCopy ? "a copy, pinned by the lock" : "run in place"})`
    : "";
  return present([
    `scripts: ${plural(files.length, "file")}, ${size}${place}`,
    isWholePlugin && "  the whole plugin folder, since it is used in a way that palm cannot follow",
  ]);
}

function formatFiles(program: ProgramReview, style: ReviewStyle): string[] {
  const { files, commands } = program;
  if (files.length === 0) return [];
  const text = commands.flatMap(({ forms }) => forms.map(({ command }) => command)).join("\n");
  const rank = ({ path, executable }: EntityFile): number => (text.includes(path) ? 0 : executable ? 1 : 2);
  const shown = files.toSorted((a, b) => rank(a) - rank(b)).slice(0, SCRIPTS_SHOWN);
  const width = Math.max(...shown.map(({ path }) => path.length));
  const more = files.length > shown.length ? `... ${files.length - shown.length} more  ` : "";
  return present([
    ...formatFolder(program),
    ...shown.map(({ path, bytes, executable, hash }) => {
      return `  ${path.padEnd(width)}  ${executable ? 755 : 644}  ${formatBytes(bytes.length).padStart(6)}  ${shortHash(hash)}`;
    }),
    `  ${more}(${fullView(style)} shows every script)`,
  ]);
}

/** What the review leaves out: each target's spelling of the commands, and every file in full. */
export function formatScripts({ programs }: Pick<Review, "programs">): string {
  const sections = programs.flatMap(({ kind, name, commands, files }) => [
    ...commands.flatMap((command) => formatSpellings(`${kind} ${name}`, command)),
    ...files.map(({ path, bytes, executable, hash }) => {
      const body = isBinary(bytes)
        ? `(binary, ${formatBytes(bytes.length)})`
        : decode(bytes).replaceAll("\r\n", "\n");
      return `==> ${kind} ${name}: ${path}  ${executable ? 755 : 644}  ${shortHash(hash)}\n${body}`;
    }),
  ]);
  return sections.join("\n") || "These programs have no scripts: their commands are all there is.";
}

function formatSpellings(program: string, reviewed: ReviewedCommand): string[] {
  const lines = spellingsOf(reviewed).map(({ targets, command }) => markBreaks(`${targets}: ${command}`));
  return lines.length > 1
    ? [`==> ${markBreaks(`${program}: ${reviewed.trigger}`)}\n${lines.join("\n")}\n`]
    : [];
}
