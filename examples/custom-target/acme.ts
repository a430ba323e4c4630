import { defineTarget } from "@palm/targets";

/** A made-up harness. It has no hooks, so palm skips those with a note. */
export const acme = defineTarget({
  id: "acme",
  name: "Acme Agent",
  homes: { acme: { default: ".acme", variable: "ACME_HOME" } },
  signs: { project: [".acme"], global: ["<acme>"] },
  skills: { places: { project: ".acme/skills/<n>", global: "<acme>/skills/<n>" } },
  agents: {
    places: { project: ".acme/agents/<n>.md" },
    tools: { read: "open", grep: "find", write: "save", edit: "save", shell: "run" },
  },
  instructions: { places: { project: "ACME.md", global: "<acme>/ACME.md" } },
  servers: {
    places: { project: ".acme/config.toml", global: "<acme>/config.toml" },
    at: ["servers"],
  },
});
