import { decode, formatBytes, groupBy, isBinary, someOf, uniqueBy } from "@palm/core/internal";
import { shortHash } from "../allow";
import type { ProgramReview, ReviewedCommand } from "../review";
import { type Group, pathInFolder } from "./group";
import {
  formatChange,
  formatFolder,
  formatPlaces,
  formatRead,
  markBreaks,
  nameOf,
  spellingsOf,
} from "./program";

/** The pager's sections: what each block of the review leaves out, and then each file once. */
export function formatSections(groups: readonly Group[]): string[] {
  return [
    ...groups.flatMap(({ programs }) =>
      programs.length > 1 ? formatDetails(programs) : formatSpellings(programs[0], hasSeveralSpellings),
    ),
    ...formatContents(groups.flatMap(({ programs }) => programs)),
  ];
}

const section = (title: string, lines: readonly string[]): string =>
  `==> ${[title, ...lines].map(markBreaks).join("\n")}\n`;

const hasSeveralSpellings = (command: ReviewedCommand): boolean => spellingsOf(command).length > 1;

/** What the review of a program by itself would say, and that of a source's many programs does not. */
function formatDetails(programs: readonly ProgramReview[]): string[] {
  const isRespelt = ({ forms, written }: ReviewedCommand): boolean =>
    forms.some(({ command }) => command !== written);
  const reads = uniqueBy(
    programs.flatMap((program) => program.reads),
    formatRead,
  );
  return [
    ...programs.flatMap((program) => [
      section(`${nameOf(program)}  ${shortHash(program.hash)}`, [
        ...formatChange(program),
        ...formatPlaces(program),
        ...formatFolder(program),
      ]),
      ...formatSpellings(program, isRespelt),
    ]),
    ...(reads.length > 0
      ? [section(`What the scripts of ${programs[0]?.source} read`, reads.map(formatRead))]
      : []),
  ];
}

function formatSpellings(program: ProgramReview, isShown: (command: ReviewedCommand) => boolean): string[] {
  return program.commands.filter(isShown).map((reviewed) =>
    section(
      `${nameOf(program)}: ${reviewed.trigger}`,
      spellingsOf(reviewed).map(({ targets, command }) => `${targets}: ${command}`),
    ),
  );
}

function formatContents(programs: readonly ProgramReview[]): string[] {
  const uses = programs.flatMap((program) => program.files.map((file) => ({ program, file })));
  const byFile = groupBy(uses, (use) => {
    const { program, file } = use;
    const path = pathInFolder(program, file);
    return path === undefined ? use : [program.source, path, file.hash, file.executable].join("\n");
  });
  return [...byFile.values()].map((same) => {
    const { path, bytes, executable, hash } = same[0].file;
    const users = someOf(same.map(({ program }) => nameOf(program)));
    const body = isBinary(bytes)
      ? `(binary, ${formatBytes(bytes.length)})`
      : decode(bytes).replaceAll("\r\n", "\n");
    return `==> ${users}: ${path}  ${executable ? 755 : 644}  ${shortHash(hash)}\n${body}`;
  });
}
