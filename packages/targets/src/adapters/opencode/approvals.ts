import { asObject, filled, isObject, type Json, type JsonObject, omit, valuesIn } from "@palm/core/internal";

// OpenCode puts an agent's rules after the user's, and the last match wins. So an agent's `allow` overrides the
// user's `deny` and `ask`, and OpenCode's own question before it reads `.env`.

/** Matches the tools of every MCP server, which are named `<server>_<tool>`. */
export const EVERY_SERVER = "*_*";

/** The keys that together stand for `"*"`. */
export const EVERY_KEY = [
  EVERY_SERVER,
  ..."read edit bash grep glob list webfetch websearch task todowrite skill question lsp execute".split(" "),
];

/** An agent lacks these tools until a rule names them. */
const OFF_BY_DEFAULT = ["question", "plan_enter", "plan_exit"];

/** Past this many rules, comparing each pair would be slow, and an overlap is assumed. */
const MAX_COMPARED = 100;

/** An agent's frontmatter with the same tools and no `allow`. Undefined when it has none. */
export function withoutApprovals(data: JsonObject): JsonObject | undefined {
  const permission = permissionOf(data);
  const list = Array.isArray(data.permissions) ? data.permissions : [];
  if (!allows(permission) && !allows(list)) return undefined;
  const [map, rules] = [filled(withoutAllows(permission)), filled(withoutAllowEffects(list))];
  return {
    ...omit(data, ["tools", "permission", "permissions"]),
    ...(map && { permission: map }),
    ...(rules && { permissions: rules }),
  };
}

/** The older `tools` map and `permission` as the one map that OpenCode makes of them. */
function permissionOf({ tools, permission = {} }: JsonObject): JsonObject {
  const switches = Object.entries(asObject(tools)).map(([key, isOn]) => [
    key === "write" || key === "patch" ? "edit" : key,
    isOn ? "allow" : "deny",
  ]);
  const rules = typeof permission === "string" ? { "*": permission } : permission;
  return { ...Object.fromEntries(switches), ...(isObject(rules) && rules) };
}

const allows = (rules: Json): boolean => valuesIn(rules).includes("allow");

/** Leaves what a map allows to the user's rules. An exception to one of its own denials becomes a question. */
export function withoutAllows(permission: JsonObject): JsonObject {
  const kept = new Map<string, Json>();
  for (const [key, value] of Object.entries(permission)) {
    if (key === "*" && (value === "deny" || value === "ask")) {
      kept.clear();
      for (const each of EVERY_KEY) kept.set(each, value);
      continue;
    }
    const patterns = isObject(value) ? value : { "*": value };
    const inherited = kept.get(key);
    kept.delete(key);
    if (patterns["*"] === "allow") dropCovered(kept, key);
    const needsRule = OFF_BY_DEFAULT.includes(key) || overlapsAny(kept, key);
    const rules = patternsWithoutAllows(patterns, inherited, needsRule);
    if (rules.size > 0) kept.set(key, (rules.size === 1 && rules.get("*")) || Object.fromEntries(rules));
  }
  return Object.fromEntries(kept);
}

function patternsWithoutAllows(
  patterns: JsonObject,
  inherited: Json | undefined,
  needsRule: boolean,
): Map<string, Json> {
  const kept = new Map<string, Json>(inherited === undefined ? [] : [["*", inherited]]);
  for (const [pattern, action] of Object.entries(patterns)) {
    if (pattern === "*") kept.clear();
    if (action !== "allow") kept.set(pattern, action);
    else if (needsRule || overlapsAny(kept, pattern)) kept.set(pattern, "ask");
  }
  return kept;
}

/** The same for the list of `{ action, resource, effect }` that OpenCode 2 reads. */
function withoutAllowEffects(rules: readonly Json[]): Json[] {
  const first = rules.findIndex((rule) => !allows(rule));
  return (first === -1 ? [] : rules.slice(first)).map((rule) =>
    isObject(rule) && rule.effect === "allow" ? { ...rule, effect: "ask" } : rule,
  );
}

/** Takes out the earlier rules that a key such as `web*` overrides wholly. */
function dropCovered(rules: Map<string, Json>, key: string): void {
  if (key.search(/[*?]/) !== key.length - 1 || !key.endsWith("*")) return;
  for (const other of rules.keys()) if (other.startsWith(key.slice(0, -1))) rules.delete(other);
}

function overlapsAny(rules: ReadonlyMap<string, Json>, glob: string): boolean {
  return rules.size > MAX_COMPARED || [...rules.keys()].some((other) => mayOverlap(other, glob));
}

/** False only where no text can match both wildcards. */
function mayOverlap(a: string, b: string): boolean {
  // `git *` also matches `git` alone.
  const [partsA, partsB] = [a.split(/ ?[*?]/), b.split(/ ?[*?]/)];
  const fits = (parts: string[], text: string): boolean =>
    text.startsWith(parts[0] ?? "") && parts.every((part) => text.includes(part));
  if (partsA.length === 1 && partsB.length === 1) return a === b;
  if (partsA.length === 1) return fits(partsB, a);
  if (partsB.length === 1) return fits(partsA, b);
  const [[startA = ""], [startB = ""]] = [partsA, partsB];
  return startA.startsWith(startB) || startB.startsWith(startA);
}
