import { realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { settled } from "./terminal";

/** What differs from one run to the next, and what a snapshot has in its place. */
const MASKS = [
  [/\[TMP\]\/palm-test-\w{6}/g, "[ROOT]"],
  [/\b\d{4}-\d\d-\d\dT[\d-]{8}-[0-9a-f]{4}\b/g, "[TIME]"],
  [/\b\d{4}-\d\d-\d\d\b/g, "[DATE]"],
  [/\bsha256:[0-9a-f]{8,}/g, "sha256:[HASH]"],
  [/\b(?:[0-9a-f]{40}|[0-9a-f]{7})\b/g, "[COMMIT]"],
];

/** A run's exit code and what it printed to each stream or left on a terminal, for `toMatchInlineSnapshot`. */
export function screenOf({ code, stdout = "", stderr = "", screen = "" }) {
  const parts = Object.entries({ stdout, stderr, terminal: settled(screen) }).map(
    ([name, text]) => text && `--- ${name}\n${text}`,
  );
  const whole = `exit ${code}\n${parts.join("")}`.replaceAll(realpathSync(tmpdir()), "[TMP]");
  return MASKS.reduce((text, [pattern, mask]) => text.replace(pattern, mask), whole);
}
