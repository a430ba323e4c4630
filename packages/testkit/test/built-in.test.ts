import { TARGETS } from "@palm/targets";
import { describe, test } from "vitest";
import { adapterContract } from "../src";

const OPTIONS = {
  antigravity: { home: { ".gemini/config/settings.json": "{}\n" } },
  penguin: {
    home: { ".penguin/data/main/agents/default_agent/agent_state/system_config.yaml": "model: small\n" },
  },
};

describe.each(TARGETS.map((target) => [target.id, target]))("%s", (id, target) => {
  test.for(adapterContract(target, OPTIONS[id]).map(({ name, run }) => [name, run]))("%s", ([, run]) =>
    run(),
  );
});
