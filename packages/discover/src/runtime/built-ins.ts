/**
 * The commands and bundled skills that a project's skill of the same name would take the place of. An installed name
 * must not depend on the targets, so this is one list for all harnesses.
 */
export const BUILT_IN_COMMANDS: ReadonlySet<string> = new Set(
  `add-dir agents auto-mode-setup autocompact batch branch btw bug chrome clear code-review color compact config context
  copy cost dataviz debug deep-research diff doctor effort exit export fast feedback fewer-permission-prompts focus goal
  heapdump help hooks ide init insights keybindings list-agents login logout loop mcp memory model output-style
  permissions plan plugin quit recap reload-plugins reload-skills rename resume review rewind run sandbox security-review
  simplify skills stats status statusline tasks team-onboarding theme update-config upgrade usage verify`.split(
    /\s+/,
  ),
);
