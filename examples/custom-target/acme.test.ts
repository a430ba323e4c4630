import assert from "node:assert/strict";
import { test } from "node:test";
import { convert } from "@palm/targets";
import { adapterContract } from "@palm/testkit";
import { acme } from "./acme.js";

for (const { name, run } of adapterContract(acme)) test(name, run);

test("an agent gets Acme's names for its tools", () => {
  const content = "---\nname: scout\ndescription: Looks around\ntools: Read, Grep\n---\nLook.\n";
  const { files } = convert({ path: "agents/scout.md", content }, { to: acme });
  assert.match(files[0]?.content ?? "", /tools:\n {2}- open\n {2}- find\n/);
});
