import { skill } from "../../../../../apps/cli/test/support/world";
import { filesOf, markOf, outputsOf, SOURCES, thingOf } from "../kits";

/** A text has three lines, which upstream and the user change one by one. */
export const LINES = ["first", "second", "third"];

export const IDS = SOURCES.flatMap((source) => [
  `skill:${source}-skill`,
  `instruction:${source}-rule`,
  `hook:${source}`,
  `mcp:${source}-remote`,
]);

export const isText = (id) => /^(skill|instruction):/.test(id);
export const partsOf = (id) => (isText(id) ? LINES : thingOf(id).parts);
export const marksOf = (id, versions) => partsOf(id).map((part) => markOf(id, part, versions[id][part]));

/** A source's files, from the version of each part of each thing. */
export function kitFiles(source, versions) {
  const [tdd, rule] = [`${source}-skill`, `${source}-rule`];
  const body = (id) => `${marksOf(id, versions).join("\n\n")}\n`;
  return {
    ...filesOf(source, versions),
    [`skills/${tdd}/SKILL.md`]: skill(tdd, body(`skill:${tdd}`)),
    [`rules/${rule}.md`]: body(`instruction:${rule}`),
  };
}

const KEYS = { skill: "skills", instruction: "instructions", hook: "hooks", mcp: "mcp" };

/** A baseline that lists these things. */
export function baselineFiles(ids) {
  const sources = {};
  for (const { source, kind, name } of ids.map(thingOf))
    sources[`acme/${source}`] = { ...sources[`acme/${source}`], [KEYS[kind]]: [name] };
  return { "palm.yaml": `${JSON.stringify({ sources })}\n` };
}

/** Each `path mark` that a thing of the team's puts on disk for these targets. */
export function placedMarks(id, version, targets) {
  const outputs = outputsOf(id, isText(id) ? { text: 1 } : version, targets).filter(({ mark }) => mark);
  return outputs.flatMap(({ path, mark }) =>
    (isText(id) ? marksOf(id, { [id]: version }) : [mark]).map((one) => `${path} ${one}`),
  );
}

/** Where Claude Code, which is always a target, reads a thing of one person's. `~` is the home folder. */
export function personalPlace(id) {
  const { kind, name } = thingOf(id);
  return {
    skill: `.claude/skills/${name}/SKILL.md`,
    instruction: `.claude/rules/${name}.md`,
    hook: ".claude/settings.local.json",
    mcp: "~/.claude.json",
  }[kind];
}
