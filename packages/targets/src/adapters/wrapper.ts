import { own, uniqueBy } from "@palm/core/internal";
import { type Bridge, withRunHook } from "../bridge/bridge";
import WRAPPER from "../bridge/wrapper.cjs?raw";
import { CLAUDE_TOOLS, type NameRow, rows } from "../hooks/support";
import type { Target } from "../target";

/** Gives each of these targets that states a `protocol` the one wrapper, which has the protocols of all. */
export function withWrapper(targets: readonly Target[]): Target[] {
  const protocols = targets.flatMap(({ id, hooks }) => {
    if (!hooks?.protocol) return [];
    const tools = claudeNames(hooks.protocol.tools ? rows(hooks.protocol.tools) : hooks.tools);
    return `  ${JSON.stringify(id)}: ${JSON.stringify({ ...hooks.protocol, tools })},\n`;
  });
  const bridge: Bridge = {
    places: { project: ".palm/bridge/claude-hook.cjs", global: "<palm>/bridge/claude-hook.cjs" },
    wraps: true,
    text: withRunHook(WRAPPER).replace("PROTOCOLS = {}", () => `PROTOCOLS = {\n${protocols.join("")}}`),
    earlier: ["sha256:c21a548969a4d8a3118128d3c48da48e9109483f4597c8012d089566cc69e980"],
  };
  return targets.map((target) =>
    target.hooks?.protocol ? { ...target, hooks: { ...target.hooks, bridge } } : target,
  );
}

/** Claude Code's name for each of a harness's own. A name that stands for several tools gets that of the first. */
function claudeNames(tools: readonly NameRow[]): Record<string, string | undefined> {
  const pairs = tools.flatMap(([tool, names]) =>
    names.split("|").map((name) => [name, own(CLAUDE_TOOLS, tool)] as const),
  );
  return Object.fromEntries(uniqueBy(pairs, ([name]) => name));
}
