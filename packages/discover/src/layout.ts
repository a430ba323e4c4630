import { baseOf, own, parentOf, type SourceFiles } from "@palm/core/internal";
import { CONVENTIONS, type Shape } from "@palm/targets";
import picomatch from "picomatch";
import type { Candidate, Survey } from "./offer";

export function canHold(shape: Shape, file: string): boolean {
  const name = baseOf(file);
  return (
    name.toLowerCase() !== "readme.md" &&
    CONVENTIONS.some((own) => own.shape === shape && own.holds.test(name))
  );
}

/** Finds exactly what the globs name. A skill's glob may name its folder or its `SKILL.md`. */
export function surveyByLayout({ tree }: SourceFiles, layout: LayoutGlobs): Survey {
  const candidates = CONVENTIONS.flatMap(({ layoutKey, shape }): Candidate[] => {
    const globs = (own(layout, layoutKey) ?? []).map((glob) => glob.replace(/^\.\/|\/$/g, "") || ".");
    const matches = picomatch(globs, { dot: true });
    const isMatch = (file: string): boolean =>
      matches(file) || (shape === "skill" && matches(parentOf(file) || "."));
    const files = [...tree.files.keys()].filter((file) => canHold(shape, file) && isMatch(file));
    return files.map((file) => ({ shape, file, home: "", isSecondary: false }));
  });
  return { candidates, passedOver: [] };
}

/** Globs that say where a source keeps each kind. */
export type LayoutGlobs = Readonly<Record<string, readonly string[]>>;
