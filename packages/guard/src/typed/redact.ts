import { cached, type Json, REDACTED, variableName } from "@palm/core/internal";
import type { Refer } from "../values";
import { cleanScript } from "./arguments";
import { cleanSettings } from "./settings";
import type { Strictness } from "./shapes";
import { isPrivateValue } from "./variables";

/** Hides secrets in what is only shown. */
export interface Redactor {
  value(value: Json, strictness: Strictness): Json;
  /** A line of a script, a config or a text. */
  line(line: string): string;
}

const ASSIGNMENT =
  /^(\s*(?:export )?([A-Z_][A-Z0-9_]*)=["']?|\s*(?:- )?([\w-]{1,80})(?:: | = )["']?)([^\s"'$]+)(?=["']?\s*$)/;

/** Different values under one name are numbered, so that a diff still shows that one has changed. */
export function createRedactor(): Redactor {
  const seen = new Map<string, string[]>();
  const refer: Refer = (words, value) => {
    if (value.startsWith(REDACTED.slice(0, -1))) return value;
    const values = cached(seen, variableName(...words), () => []);
    if (!values.includes(value)) values.push(value);
    return values[0] === value ? REDACTED : REDACTED.replace(">", `-${values.indexOf(value) + 1}>`);
  };
  return {
    value: (value, strictness) => cleanSettings(value, { refer, strictness }),
    line(line) {
      const assigned = line.replace(ASSIGNMENT, (whole, head: string, variable = "", key = "", value = "") =>
        isPrivateValue(variable || key, value, variable ? "strict" : "likely")
          ? head + refer([variable || key], value)
          : whole,
      );
      return cleanScript(assigned, { refer, strictness: "strict" });
    },
  };
}
