import { type Access, asFlag, asList, writeFields } from "@palm/core";
import type { WrittenAccess } from "../agents/support";
import { changesThings, isRestricted, permitted, readCommonList } from "../agents/tools";
import { ALWAYS, globsOrRequest } from "../instructions/support";
import type { Target } from "../target";

export const cursor: Target = {
  id: "cursor",
  name: "Cursor",
  checked: "documentation, November 2026",
  homes: { cursor: { default: ".cursor" } },
  signs: { project: [".cursor", ".cursorrules"], global: ["<cursor>"] },

  skills: {
    places: {
      // Cursor reads both folders, so beside Claude Code one copy serves the two.
      project: [{ path: ".claude/skills/<n>", when: { target: "claude" } }, { path: ".agents/skills/<n>" }],
      global: "<home>/.agents/skills/<n>",
    },
    rejects: ["no-frontmatter", "odd-fence", "no-name", "other-name", "no-description"],
    commands: { expandsArguments: false },
  },

  agents: {
    places: { project: ".cursor/agents/<n>.md", global: "<cursor>/agents/<n>.md" },
    recognises: (_, data) => "readonly" in data || "is_background" in data || data.model === "fast",
    names: /^[a-z0-9-]+$/,
    models: /^inherit$/,
    settings: { background: "is_background" },
    access: {
      // Cursor ignores `tools`, but a file written for several harnesses means it.
      keys: ["readonly", "tools"],
      read: (data) => ({ allow: readCommonList(data.tools), deny: [], readonly: asFlag(data.readonly) }),
      write: writeAccess,
    },
  },

  instructions: {
    places: { project: ".cursor/rules/<n>.mdc", global: { skip: "Cursor has no user rules file" } },
    format: {
      suffix: ".mdc",
      keys: ["alwaysApply", "globs"],
      read: (data) => (asFlag(data.alwaysApply) ? ALWAYS : globsOrRequest(asList(data.globs), data)),
    },
    write: ({ activation, globs, description }) =>
      [
        writeFields({ description: activation === "manual" ? undefined : description }),
        // Cursor reads this line as plain text and not as YAML, so quotes would become part of a glob.
        activation === "glob" ? `globs: ${globs.join(",")}\n` : "",
        writeFields({ alwaysApply: activation === "always" }),
      ].join(""),
    activations: ["always", "glob", "request", "manual"],
    nests: true,
  },
};

function writeAccess(access: Access): WrittenAccess {
  if (!isRestricted(access)) return { data: {}, widened: [], lost: [] };
  const isReadOnly = !permitted(access).some(changesThings);
  const hasList = access.allow !== undefined || access.deny.length > 0;
  const gain = `every ${isReadOnly ? "read-only " : ""}tool, since agents there have no tool list`;
  return { data: isReadOnly ? { readonly: true } : {}, widened: hasList ? [gain] : [], lost: [] };
}
