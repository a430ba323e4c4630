import { groupBy, type Kind, unique, uniqueBy } from "@palm/core/internal";
import { isConfig } from "@palm/targets";
import { OUTSIDE } from "../exec";
import type { ProgramReview } from "../review";
import {
  formatCommand,
  formatFiles,
  formatFolder,
  formatGain,
  formatSkipped,
  indented,
  nameOf,
  originOf,
  present,
  type ReviewedFile,
} from "./program";

/** One block of a review: a program by itself, or all of a source's. `number` is that of the first. */
export interface Group {
  number: number;
  programs: [ProgramReview, ...ProgramReview[]];
}

/** A source with more programs than this gets one block for them all. */
const MAX_SINGLES = 2;

export function groupsOf(programs: readonly ProgramReview[]): Group[] {
  const bySource = groupBy(programs, ({ source }) => source);
  const blocks = groupBy(programs, (program) =>
    (bySource.get(program.source)?.length ?? 0) > MAX_SINGLES ? program.source : program,
  );
  let count = 0;
  return [...blocks.values()].map((members) => {
    const number = count + 1;
    count += members.length;
    return { number, programs: members };
  });
}

/**
 * A source's programs, each with its commands, and what they have in common once. Without `fullView`, which is what
 * opens the pager, it says only what runs.
 */
export function formatGroup({ number, programs }: Group, fullView?: string): string {
  const targets = unique(programs.flatMap(targetsOf));
  const alike = groupBy(programs, (program) => bodyOf(program, fullView ? targets : undefined).join("\n"));
  let next = number;
  const items = [...alike].flatMap(([body, same]) => {
    const numbers = unique([next, next + same.length - 1]).join("-");
    next += same.length;
    return present([`  ${numbers}. ${same.map(nameOf).join(", ")}`, body]);
  });
  const isBridged = programs.some(({ bridges }) => bridges.length > 0);
  const common = present([
    fullView && `targets: ${targets.join(", ")}`,
    fullView && isBridged && "bridge: palm's own translates a hook's input and answer for some targets",
    ...formatFolders(programs, fullView),
    fullView && `(${fullView} shows every script, and what each target runs from which file)`,
  ]);
  return [
    `  From ${originOf(programs[0])}`,
    ...items,
    ...(common.length > 0 ? ["  Together:", ...common.map(indented)] : []),
  ].join("\n");
}

const targetsOf = ({ targets }: ProgramReview): string[] => targets.map(({ target }) => target);

/** What is particular to one program. With the group's `targets`, it also says where it lacks some. */
function bodyOf(program: ProgramReview, targets: readonly string[] | undefined): string[] {
  const { commands, trusted, skipped } = program;
  const own = targetsOf(program);
  const isNarrower = targets?.some((target) => !own.includes(target) && !skipped.includes(target));
  // A hook's dialects often have the same command.
  const distinct = uniqueBy(
    commands.map((command) => formatCommand(command, command.written)),
    (lines) => lines.join("\n"),
  );
  return present([
    formatGain(program) ?? (trusted && "changed since you trusted it"),
    ...distinct.flat(),
    isNarrower && `only for: ${own.join(", ")}`,
    targets && formatSkipped(program),
  ]).map(indented);
}

/** A file's path in its program's folder of scripts. A skill's or agent's own files have none. */
export function pathInFolder(program: ProgramReview, { path }: ReviewedFile): string | undefined {
  if (isConfig({ kind: program.kind as Kind })) return path;
  return path.startsWith(OUTSIDE) ? path.slice(OUTSIDE.length) : undefined;
}

/** One line for each folder, which counts a file once however many programs use it. Added files are also named. */
function formatFolders(programs: readonly ProgramReview[], fullView: string | undefined): string[] {
  const uses = programs.flatMap((program) =>
    program.files.map((file) => {
      const path = pathInFolder(program, file);
      const folder = path === undefined ? undefined : program.folder;
      return { program, folder, file: { ...file, path: path ?? `${program.name}/${file.path}` } };
    }),
  );
  const byFolder = groupBy(uses, ({ program, folder }) => `${folder?.path} ${program.added !== undefined}`);
  return [...byFolder.values()].flatMap((same) => {
    const [{ folder, program }] = same;
    const files = uniqueBy(
      same.map(({ file }) => file),
      ({ path }) => path,
    );
    const isWholePlugin = folder !== undefined && same.some((use) => use.program.isWholePlugin);
    const [line = "", ...rest] = formatFolder({ files, folder, isWholePlugin, added: program.added });
    return [
      folder ? line : `${line}, in the programs themselves`,
      ...rest,
      ...(program.added && fullView ? formatFiles(files, [], fullView) : []),
    ];
  });
}
