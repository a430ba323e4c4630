/**
 * The commands and bundled skills that a project's skill of the same name would take the place of. An installed name
 * must not depend on the targets, so this is one list for all harnesses.
 */
export const BUILT_IN_COMMANDS: ReadonlySet<string> = new Set(
  `add-dir agents allowed-tools auto-mode-setup autocompact bashes batch branch btw bug checkpoint chrome clear code-review color compact config context continue
  copy cost dataviz debug deep-research diff doctor effort exit export fast feedback fewer-permission-prompts focus fork goal
  heapdump help hooks ide init insights keybindings list-agents login logout loop mcp memory model new output-style
  permissions plan plugin quit recap reload-plugins reload-skills rename reset resume review rewind run sandbox security-review
  settings simplify skills stats status statusline tasks team-onboarding theme update-config upgrade usage verify`.split(
    /\s+/,
  ),
);
