import {
  type Access,
  asObject,
  defined,
  filled,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  TOOLS,
  type Tool,
  type ToolRule,
} from "@palm/core/internal";
import type { AccessFormat, WrittenAccess } from "../../agents/support";
import { allowList, builtin, commonName, covers } from "../../agents/tools";
import { EVERY_KEY, EVERY_SERVER, withoutAllows, withoutApprovals } from "./approvals";

const KEYS: Record<Tool, string> = {
  read: "read",
  write: "edit",
  edit: "edit",
  notebook: "edit",
  shell: "bash",
  grep: "grep",
  glob: "glob",
  list: "list",
  fetch: "webfetch",
  search: "websearch",
  delegate: "task",
  todo: "todowrite",
  skill: "skill",
  ask: "question",
};

/** OpenCode's `permission` map, in which the last rule that matches wins, and its older `tools` map. */
export const permissionFormat: AccessFormat = {
  keys: ["permission", "tools"],
  read: (data) => ({ ...read(data), asks: asksIn(data.permission) }),
  write,
  withoutApprovals,
};

function asksIn(permission: Json | undefined): string[] {
  const entries = Object.entries(isObject(permission) ? permission : { "every tool": permission });
  return entries
    .filter(([, value]) => (isObject(value) ? Object.values(value) : [value]).includes("ask"))
    .map(([key]) => key);
}

function read(data: JsonObject): Access {
  const switches = mapValues(asObject(data.tools), (isOn) => (isOn ? "allow" : "deny"));
  const permission = isObject(data.permission)
    ? withCatchAll(data.permission)
    : { "*": data.permission ?? "allow" };
  const entries = [...Object.entries(switches), ...Object.entries(permission)];
  const isClosed = entries.some(([key, action]) => key === "*" && action === "deny");
  const allow: ToolRule[] = [];
  const deny: ToolRule[] = [];
  for (const [key, value] of entries.filter(([name]) => name !== "*")) {
    const actions = isObject(value) ? value : { "*": value };
    for (const [pattern, action] of Object.entries(actions)) {
      (action === "deny" ? deny : allow).push(...rulesFor(key, pattern === "*" ? undefined : pattern));
    }
  }
  // "Nothing but these commands" can only be said elsewhere with an allow list.
  const hasException = (denied: ToolRule): boolean =>
    allow.some((rule) => covers(denied, rule) && !covers(rule, denied));
  const firm = deny.filter((denied) => !hasException(denied));
  if (isClosed) return { allow, deny: firm, readonly: false };
  if (firm.length === deny.length) return { deny, readonly: false };
  const open = TOOLS.map((tool) => builtin(tool)).filter(
    (rule) => !deny.some((denied) => covers(denied, rule)),
  );
  return { allow: [...open, ...allow], deny: firm, readonly: false };
}

/** A map that denies every server's tools and then each unlisted tool, as palm writes one, is a list of the rest. */
function withCatchAll(permission: JsonObject): JsonObject {
  if (permission[EVERY_SERVER] !== "deny" || "*" in permission) return permission;
  const isLeft = (key: string): boolean => Object.values(KEYS).includes(key) && !(key in permission);
  const listed = EVERY_KEY.filter(isLeft).map((key) => [key, "allow"]);
  const others = Object.entries(permission).filter(
    ([key, value]) => value !== "deny" || !EVERY_KEY.includes(key),
  );
  const opened = others.map(([key, value]) => [key, isObject(value) ? { "*": "allow", ...value } : value]);
  return Object.fromEntries([["*", "deny"], ...listed, ...opened]);
}

function rulesFor(key: string, pattern: string | undefined): ToolRule[] {
  const tools = key === "write" ? (["write"] as const) : TOOLS.filter((tool) => KEYS[tool] === key);
  if (tools.length > 0) return tools.map((tool) => builtin(tool, pattern));
  const [server, ...tool] = key.split("_");
  const isSetting = key === "external_directory" || key === "doom_loop";
  return [
    server && tool.length > 0 && !isSetting
      ? { type: "mcp", server, tool: tool.join("_") }
      : { type: "unknown", name: key },
  ];
}

function write(access: Access): WrittenAccess {
  const allow = allowList(access);
  // The catch-all comes first, since the last rule that matches wins.
  const permission: JsonObject = allow ? { "*": "deny" } : {};
  const set = (rule: ToolRule, action: "allow" | "deny"): void => {
    const key = keyOf(rule);
    if (key === undefined) return;
    const current = permission[key];
    const pattern = rule.type === "builtin" ? rule.pattern : undefined;
    if (pattern === undefined) permission[key] = action;
    else if (current !== action) {
      const fallback = current ?? (allow && "deny");
      const base = isObject(current) ? current : fallback ? { "*": fallback } : {};
      // In place, since a copy for each pattern takes quadratic time; and defined, since one may be `__proto__`.
      permission[key] = Object.defineProperty(base, pattern, {
        value: action,
        enumerable: true,
        writable: true,
      });
    }
  };
  for (const rule of allow ?? []) set(rule, "allow");
  for (const rule of access.deny) set(rule, "deny");

  const gainsWrite = permission.edit === "allow" && !allow?.some((rule) => covers(rule, builtin("write")));
  const unnamed = (rules: ToolRule[]): string[] => rules.filter((rule) => !keyOf(rule)).map(commonName);
  return {
    data: defined({ permission: filled(withoutAllows(permission)) }),
    widened: allow ? (gainsWrite ? ["Write"] : []) : unnamed(access.deny),
    lost: unnamed(allow ?? []),
  };
}

function keyOf(rule: ToolRule): string | undefined {
  if (rule.type === "builtin") return KEYS[rule.tool];
  if (rule.type === "unknown" || (rule.server === "*" && rule.tool !== "*")) return undefined;
  return `${rule.server}_${rule.tool}`.replace(/[^\w*-]/g, "_");
}
