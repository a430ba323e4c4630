import { group, plugin, ROOT, SERVER, script } from "../../../apps/cli/test/support/programs";
import { skill, TRIO } from "../../../apps/cli/test/support/world";

/** One entity of each kind. Its scripts have no executable bit, like any file that was made on Windows. */
export const PLAIN_KIT = plugin(
  { PreToolUse: [group(`"${ROOT}/hooks/gate.sh"`, { matcher: "Bash" })] },
  {
    ...TRIO,
    ...SERVER,
    "hooks/gate.sh": "#!/bin/sh\nexit 2\n",
    "skills/tdd/scripts/run.sh": "#!/bin/sh\necho run\n",
    "skills/now/SKILL.md": skill("now", "It is !`date`.\n"),
    "skills/now/clock": "#!/bin/sh\ndate\n",
  },
);

/** The same with the bits. */
export const KIT = {
  ...PLAIN_KIT,
  "hooks/gate.sh": script("exit 2"),
  "skills/tdd/scripts/run.sh": script("echo run"),
  "skills/now/clock": script("date"),
};

export const ENTITIES = ["skill:tdd", "skill:now", "agent:reviewer", "style", "hook:gate", "mcp:helper"];
