const KINDS = { skill: "Skills", agent: "Agents", instruction: "Instructions" };

const code = (text) => `\`${text}\``;

/** The text of docs/targets.md. It takes the exports of `@palm/targets`, built or from source. */
export function targetsPage(library) {
  const { TARGETS } = library;
  const paths = Object.entries(KINDS).flatMap(([kind, title]) => [
    `## ${title}`,
    table(
      ["Target", "Path"],
      TARGETS.map((target) => [code(target.id), describePlaces(library, target, kind)]),
    ),
  ]);
  const steps = TARGETS.flatMap(({ id, steps = [] }) =>
    steps
      .filter(({ scope }) => scope !== "global")
      .map(({ kinds, text }) => [code(id), kinds.join(", "), text]),
  );
  const sections = [
    "<!-- Generated from the adapters. To refresh: npm run build && node scripts/generate-docs.mjs -->",
    "# Targets",
    "Paths start at the project root, and `<n>` is the installed name. `palm describe target <id>` shows the\nones that apply where you run it.",
    table(
      ["Target", "Harness", "Checked against", "Detected in a project by"],
      TARGETS.map(({ id, name, checked, signs }) => [
        code(id),
        name,
        checked,
        signs.project.map(code).join(", "),
      ]),
    ),
    ...paths,
    "## Rule activation",
    "Any other [activation](conversion.md#instructions) is installed always-on.",
    table(
      ["Target", "Honours", "With `--at <folder>`"],
      TARGETS.filter(({ instructions }) => instructions).map(({ id, instructions }) => [
        code(id),
        instructions.activations.join(", "),
        instructions.nests ? "the path starts at that folder" : "the folder goes into the globs",
      ]),
    ),
    "## Steps in the harness",
    table(["Target", "Kinds", "Step"], steps),
  ];
  return `${sections.join("\n\n")}\n`;
}

function describePlaces({ rulesFor, placesIn, skipReason }, target, kind) {
  const [own, ...lists] = rulesFor(target, kind, "project");
  if (skipReason(own)) return `skipped: ${skipReason(own)}`;
  const choices = (rule) =>
    placesIn(rule)
      .map(({ path, when }) => code(path) + describeCondition(when))
      .join(", else ");
  const isBlock = kind === "instruction" && target.instructions.write === "block";
  return [`${isBlock ? "a block in " : ""}${choices(own)}`, ...lists.map(choices)].join("; listed in ");
}

function describeCondition(when) {
  if (!when) return "";
  if (when.target) return ` if ${code(when.target)} is a target too`;
  if (when.variable) return ` if ${code(when.variable)} is ${when.is?.map(code).join(" or ") ?? "set"}`;
  if (when.exists) return " if it exists";
  throw new Error(`No wording for the condition ${JSON.stringify(when)}.`);
}

/** Padded as the formatter would pad it. */
function table(head, rows) {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((cells) => cells[column].length)));
  const line = (cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}
