import { baseOf, parentOf, type SourceFiles } from "@palm/core/internal";
import picomatch from "picomatch";
import type { Candidate, Shape, Survey } from "./offer";

const KEYS = {
  skills: "skill",
  commands: "command",
  agents: "agent",
  instructions: "instruction",
  hooks: "hook",
  mcp: "mcp",
} as const;

/** Globs that say where a source keeps each kind. */
export type LayoutGlobs = Partial<Record<keyof typeof KEYS, readonly string[]>>;

const FILES: Record<Shape, RegExp> = {
  skill: /^SKILL\.md$/,
  command: /\.(md|toml)$/,
  agent: /\.(md|toml)$/,
  instruction: /\.mdc?$/,
  hook: /\.json$/,
  mcp: /\.json$/,
};

export function canHold(shape: Shape, file: string): boolean {
  return FILES[shape].test(baseOf(file)) && baseOf(file).toLowerCase() !== "readme.md";
}

/** Finds exactly what the globs name. A skill's glob may name its folder or its `SKILL.md`. */
export function surveyByLayout({ tree }: SourceFiles, layout: LayoutGlobs): Survey {
  const candidates = Object.entries(KEYS).flatMap(([key, shape]): Candidate[] => {
    const globs = (layout[key as keyof LayoutGlobs] ?? []).map(
      (glob) => glob.replace(/^\.\/|\/$/g, "") || ".",
    );
    const matches = picomatch(globs, { dot: true });
    const isMatch = (file: string): boolean =>
      matches(file) || (shape === "skill" && matches(parentOf(file) || "."));
    const files = [...tree.files.keys()].filter((file) => canHold(shape, file) && isMatch(file));
    return files.map((file) => ({ shape, file, home: "", isSecondary: false }));
  });
  return { candidates, passedOver: [] };
}
