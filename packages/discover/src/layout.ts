import { baseOf, parentOf, type SourceFiles } from "@palm/core";
import picomatch from "picomatch";
import type { Candidate, Survey } from "./conventions";
import type { Shape } from "./offer";

/** Globs that say where a source keeps each kind. */
export type Layout = Partial<Record<`${Shape}s`, readonly string[]>>;

const SHAPES: readonly Shape[] = ["skill", "command", "agent", "instruction"];

/** Finds exactly what the globs name. A skill's glob may name its folder or its `SKILL.md`. */
export function surveyByLayout({ tree }: SourceFiles, layout: Layout): Survey {
  const candidates = SHAPES.flatMap((shape): Candidate[] => {
    const globs = (layout[`${shape}s`] ?? []).map((glob) => glob.replace(/^\.\/|\/$/g, "") || ".");
    const matches = picomatch(globs, { dot: true });
    const isMatch = (file: string): boolean =>
      shape === "skill"
        ? baseOf(file) === "SKILL.md" && (matches(file) || matches(parentOf(file) || "."))
        : /\.(mdc?|toml)$/.test(file) && baseOf(file).toLowerCase() !== "readme.md" && matches(file);
    return [...tree.files.keys()].filter(isMatch).map((file) => ({ shape, file, isInHarnessFolder: false }));
  });
  return { candidates, passedOver: [] };
}
