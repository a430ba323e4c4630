import { formatBytes, groupBy, plural, shortCommit, unique } from "@palm/core/internal";
import { shortHash } from "../allow";
import type { ProgramReview, ReviewedCommand } from "../review";

export type ReviewedFile = ProgramReview["files"][number];

const SCRIPTS_SHOWN = 5;
const READS_SHOWN = 20;
/** What 80 columns leave after a program's indent. */
const BODY_WIDTH = 75;

const WHOLE_PLUGIN = "  the whole plugin folder, since it is used in a way that palm cannot follow";

export const present = (parts: (string | false | undefined)[]): string[] =>
  parts.flatMap((part) => part || []);

export const indented = (line: string): string => `     ${markBreaks(line)}`;

/** A line break in a command must not pass for a line of the review. */
export const markBreaks = (line: string): string => line.replaceAll("\n", "\n         | ");

/** A program that only gains files, without all that its earlier yes covers. */
export function narrowed(program: ProgramReview): ProgramReview {
  const { added, files } = program;
  if (!added) return program;
  const paths = new Set(added.files);
  const fresh = files.filter(({ path }) => paths.has(path));
  return { ...program, commands: added.commands, files: fresh, reads: [] };
}

/** One program by itself. `fullView` is what opens the pager. */
export function formatProgram(program: ProgramReview, number: number, fullView: string): string {
  const { commands, files, reads } = program;
  const lines = present([
    ...formatChange(program),
    ...commands.flatMap((command) => formatCommand(command)),
    commands.some((command) => spellingsOf(command).length > 1) &&
      `  (spelt differently for some targets; ${fullView} shows each)`,
    ...formatPlaces(program),
    ...formatFolder(program),
    ...formatFiles(files, commands, fullView),
    ...reads.slice(0, READS_SHOWN).map(formatRead),
    reads.length > READS_SHOWN && `reads: ${reads.length - READS_SHOWN} more`,
  ]);
  return [formatTitle(program, number), ...lines.map(indented)].join("\n");
}

export function formatBriefProgram(program: ProgramReview, number: number): string {
  const lines = [...program.commands.flatMap((command) => formatCommand(command)), ...formatFolder(program)];
  return [formatTitle(program, number), ...lines.map(indented)].join("\n");
}

function formatTitle(program: ProgramReview, number: number): string {
  return `  ${number}. ${nameOf(program)}  from ${originOf(program)}`;
}

export const nameOf = ({ kind, name }: ProgramReview): string => `${kind} ${name}`;

export function originOf({ source, commit }: ProgramReview): string {
  const version = commit
    ? present([`commit ${shortCommit(commit.id)}`, commit.tag, commit.date]).join(", ")
    : "working tree";
  return `${source}  (${version})`;
}

export function formatChange(program: ProgramReview): string[] {
  const { trusted, hash } = program;
  return present([
    trusted && `changes from ${shortHash(trusted)} to ${shortHash(hash)}`,
    formatGain(program),
  ]);
}

/** Says why a program that had a yes is asked about again, where that is only for what it gains. */
export function formatGain({ added }: ProgramReview): string | undefined {
  if (!added) return undefined;
  return added.commands.length > 0
    ? "only gains files and these commands; the files that you trusted are unchanged"
    : "only gains files; the commands and files that you trusted are unchanged";
}

/** A command's different spellings, the shortest first. They differ only in what palm adds for a harness. */
export function spellingsOf({ forms }: ReviewedCommand): { command: string; targets: string }[] {
  return [...groupBy(forms, ({ command }) => command)]
    .map(([command, same]) => ({
      command,
      targets: unique(same.flatMap(({ target }) => target ?? [])).join(", "),
    }))
    .sort((a, b) => a.command.length - b.command.length);
}

export function formatCommand(
  reviewed: ReviewedCommand,
  spelling = spellingsOf(reviewed)[0]?.command,
): string[] {
  const { trigger, unusedVariant, onWindows, env, cwd, unpinned } = reviewed;
  const unused = unusedVariant ? `  (${unusedVariant} dialect; not written for your targets)` : "";
  return present([
    `${trigger}  ${spelling}${unused}`,
    onWindows && `  on Windows: ${onWindows}`,
    cwd && `  cwd: ${cwd}`,
    env && `  env: ${env.join(", ") || "none"}`,
    unpinned && `! unpinned: ${unpinned} has no exact version, so it can change without a new question`,
  ]);
}

/** The files that hold a program in each target, the targets without it, and its bridges. */
export function formatPlaces(program: ProgramReview): string[] {
  const { targets, bridges } = program;
  const places = targets.map(({ target, paths }) => `${target} (${paths.join(", ")})`);
  const line = `targets: ${places.join(", ")}`;
  return present([
    ...(line.length <= BODY_WIDTH ? [line] : ["targets:", ...places.map((place) => `  ${place}`)]),
    formatSkipped(program),
    bridges.length > 0 &&
      `bridge: ${bridges.join(", ")}  (palm's own; it translates the hook's input and answer)`,
  ]);
}

export function formatSkipped({ skipped }: ProgramReview): string | false {
  return skipped.length > 0 && `skipped: ${skipped.join(", ")}`;
}

export const formatRead = ({ path, by }: ProgramReview["reads"][number]): string =>
  `reads: ${path}  (by ${by})`;

export function formatFolder({
  files,
  folder,
  isWholePlugin,
  added,
}: Pick<ProgramReview, "files" | "folder" | "isWholePlugin" | "added">): string[] {
  if (files.length === 0) return [];
  const size = formatBytes(files.reduce((sum, { bytes }) => sum + bytes.length, 0));
  const place = folder
    ? `  ->  ${folder.path}/  (${folder.isCopy ? "a copy, pinned by the lock" : "run in place"})`
    : "";
  return present([
    `${added ? "added" : "scripts"}: ${plural(files.length, "file")}, ${size}${place}`,
    isWholePlugin && WHOLE_PLUGIN,
  ]);
}

/** A few of the files: first those that the commands name, then the executable ones. */
export function formatFiles(
  files: readonly ReviewedFile[],
  commands: readonly ReviewedCommand[],
  fullView: string,
): string[] {
  if (files.length === 0) return [];
  const text = commands.flatMap(({ forms }) => forms.map(({ command }) => command)).join("\n");
  const rank = ({ path, executable }: ReviewedFile): number => (text.includes(path) ? 0 : executable ? 1 : 2);
  const shown = files.toSorted((a, b) => rank(a) - rank(b)).slice(0, SCRIPTS_SHOWN);
  const width = Math.max(...shown.map(({ path }) => path.length));
  const more = files.length > shown.length ? `... ${files.length - shown.length} more  ` : "";
  return [
    ...shown.map(({ path, bytes, executable, hash }) => {
      return `  ${path.padEnd(width)}  ${executable ? 755 : 644}  ${formatBytes(bytes.length).padStart(6)}  ${shortHash(hash)}`;
    }),
    `  ${more}(${fullView} shows every script)`,
  ];
}
