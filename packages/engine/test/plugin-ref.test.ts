import { install } from "@palm/engine";
import { expect, test } from "vitest";
import { json } from "../../../apps/cli/test/support/programs";
import { skill } from "../../../apps/cli/test/support/world";
import { embed } from "./support";

const manifest = (version) => ({ ".claude-plugin/plugin.json": json({ name: "gate", version }) });

test.each([
  ["the tag lacks the plugin", {}, "acme/kit", "main"],
  ["the plugin has a version since the tag", manifest("0.9.0"), "acme/kit", "main"],
  ["the tag has the plugin's newest version", manifest("1.0.0"), "acme/kit", "^1.0"],
  ["the user names the tag", manifest("0.9.0"), "acme/kit#v1.0.0", "v1.0.0"],
])("the ref of a new source, where %s", async (_, tagged, source, ref) => {
  const { project, context, kit } = embed({ "skills/go/SKILL.md": skill("go") });
  kit.commit(tagged, { tag: "v1.0.0" });
  kit.commit({ ...manifest("1.0.0"), "skills/later/SKILL.md": skill("later") });
  await install(context, { source, names: ["gate"] });
  expect(project.read("palm.yaml")).toContain(`ref: ${ref}\n`);
  expect(project.has(".claude/skills/later/SKILL.md")).toBe(ref === "main");
});
