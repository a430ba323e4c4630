import { decode, encode } from "@palm/core/internal";
import { parse } from "yaml";
import { readAgent, readInstruction, readServer, render, TARGETS } from "../../src";
import { readVariant } from "../../src/hooks/dialect";
import { eventsIn } from "../../src/hooks/layouts";

/** Renders for the targets of these ids. `only` is the one output, with a file's text. */
export function renderFor(ids, entity, options = {}) {
  const targets = TARGETS.filter(({ id }) => ids.split(",").includes(id));
  const { outputs, notes } = render(entity, { targets, ...options });
  const written = outputs.map((output) =>
    output.type === "file" ? { ...output, text: decode(output.bytes) } : output,
  );
  return {
    outputs: written,
    only: written.length === 1 ? written[0] : undefined,
    /** The messages of the notes with this code. */
    said: (code) => notes.flatMap((note) => (note.code === code ? note.message : [])).join("\n"),
  };
}

export const markdown = (lines, body = "The text.\n") => `---\n${lines.join("\n")}\n---\n${body}`;

/** Frontmatter as a plain YAML parser reads it. */
export const headOf = ({ text }) => parse(/^---\n(.*?)^---\n/ms.exec(text)?.[1] ?? "") ?? {};

export const agentAt = (path, ...lines) =>
  readAgent({ path, bytes: encode(markdown(["name: helper", "description: Helps", ...lines])) });

export const ruleAt = (path, ...lines) => readInstruction({ path, bytes: encode(markdown(lines)) });

export const serverOf = (definition, name = "docs") => readServer(name, definition, { path: "", root: "" });

/** The hook set `gate`, from a file with this content. `hint` is the harness that the path names. */
export function hookIn(file, { path = "hooks/hooks.json", hint } = {}) {
  const variants = [readVariant(eventsIn(file), path, TARGETS, hint)];
  return { kind: "hook", name: "gate", path, root: "", variants };
}

export const group = (command, matcher, keys = {}) => ({
  ...(matcher && { matcher }),
  hooks: [{ type: "command", command, ...keys }],
});
