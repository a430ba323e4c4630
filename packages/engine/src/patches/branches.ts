import { hunksIn, PalmError, sideOf } from "@palm/core/internal";
import { stoppedMerge } from "@palm/sources/internal";
import type { Wanted } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import type { Patched } from "./apply";
import type { Texts } from "./format";
import { describeOverlap, mergeTexts } from "./merge";

// Two branches have each changed a patch. Their lines do not merge as text, so what they make of the source is merged.

const NO_CHANGES = "#\n";

/** The patch as it was before the branches, and on each of them. Git has the three whole while its merge is stopped. */
export async function sidesOf({ scope }: Workspace, { patch }: Wanted, marked: string): Promise<string[]> {
  const versions = await (await stoppedMerge(scope.root, scope.context)).versions(patch?.path ?? "");
  if (versions) return [versions.base || NO_CHANGES, versions.ours, versions.theirs];
  const hunks = hunksIn(marked);
  return [NO_CHANGES, sideOf(marked, "ours", hunks), sideOf(marked, "theirs", hunks)];
}

/** Joins what those three make of one source. Throws where the branches have changed the same lines. */
export function joined(sides: readonly Patched[], file: string): Patched {
  const before = new Map(sides.flatMap((side) => [...side.before]));
  const [base, ours, theirs] = sides.map(({ after }) => new Map([...before, ...after])) as Texts[] as [
    Texts,
    Texts,
    Texts,
  ];
  const { texts, overlaps } = mergeTexts(base, ours, theirs);
  if (overlaps.length > 0) {
    const lines = overlaps.map((overlap) => describeOverlap(overlap, "the other branch"));
    const advice = "Take one branch's patch and installed files with git checkout --ours or --theirs, then:";
    throw new PalmError(
      "E_CONFLICT",
      [`Both branches patch the same lines in ${file}.`, ...lines, advice].join("\n"),
      { next: { run: "install" } },
    );
  }
  const executables = new Set(sides.flatMap((side) => [...side.executables]));
  return { ...(sides[1] as Patched), before, after: texts, executables };
}
