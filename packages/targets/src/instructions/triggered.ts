import { type Activation, asList, writeFields } from "@palm/core/internal";
import { ALWAYS, type InstructionSupport } from "./support";

const TRIGGERS: Record<Activation, string> = {
  always: "always_on",
  glob: "glob",
  request: "model_decision",
  manual: "manual",
};

const ACTIVATIONS = Object.keys(TRIGGERS) as Activation[];

/** Rule files that say `trigger: …`, as several harnesses have them. They differ in the key for the globs. */
export function triggeredRules(
  globsKey: string,
): Pick<InstructionSupport, "format" | "write" | "activations"> {
  return {
    activations: ACTIVATIONS,
    format: {
      keys: ["trigger", globsKey],
      accepts: ({ trigger }) => Object.values(TRIGGERS).includes(String(trigger)),
      read(data) {
        const activation = ACTIVATIONS.find((name) => TRIGGERS[name] === data.trigger);
        const globs = activation === "glob" ? asList(data[globsKey]) : [];
        if (activation === undefined) return ALWAYS;
        const isUnmet =
          (activation === "glob" && globs.length === 0) || (activation === "request" && !data.description);
        return { activation: isUnmet ? "manual" : activation, globs };
      },
    },
    write: ({ activation, globs, description }) =>
      writeFields({
        trigger: TRIGGERS[activation],
        description,
        [globsKey]: activation === "glob" ? globs.join(",") : undefined,
      }),
  };
}

/** One value, so that a rule written for one of its harnesses goes to the others unchanged. */
export const TRIGGERED_RULES = triggeredRules("globs");
