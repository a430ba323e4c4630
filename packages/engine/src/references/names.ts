import { inToolName, offsetsOf } from "@palm/core/internal";
import { isExample, type PlaceOf, type TextPlace } from "./context";
import type { NamedEntity, Referrer, Surroundings, Suspect } from "./reference";

const isCallable = ({ kind }: NamedEntity): boolean => kind === "skill" || kind === "agent";

/** The `plugin:member` names of a text's own source that nothing answers to. */
export function deadMembers(
  { text, role, isStale }: Referrer,
  installed: Surroundings,
  placeOf: PlaceOf,
): Suspect[] {
  const { plugins, likelyPlugins, siblings, absent, names } = installed;
  // A hook's matcher keeps the old name beside the new one.
  if (role === "config") return [];
  return [...plugins.keys(), ...likelyPlugins].flatMap((plugin) =>
    offsetsOf(text, `${plugin}:`).flatMap((offset): Suspect | [] => {
      const start = offset + plugin.length + 1;
      const [tail] = MEMBER.exec(text.slice(start, start + 200)) ?? [];
      if (!tail || /[\w.:@-]/.test(text[offset - 1] ?? "")) return [];
      const written = `${plugin}:${tail}`;
      if (names.has(written)) return [];
      const isNamed = (one: NamedEntity): boolean => isCallable(one) && one.name === tail.split(":").at(-1);
      const message = `It names ${written}, and nothing installed answers to that.`;
      const found = { code: "dead-name", written, offset, message } as const;
      const place = placeOf(offset, written.length);
      if (siblings.some(isNamed))
        return { ...found, isCertain: plugins.has(plugin) || isStale || isCall(place) };
      const needs = absent.find(isNamed);
      if (needs) return { ...found, isCertain: false, needs };
      // Labels and npm scripts are spelt the same way.
      if (!isCall(place)) return [];
      return { ...found, isCertain: plugins.has(plugin) && role === "main" && !isExample(place) };
    }),
  );
}

/** A name that goes on in a wildcard, a placeholder or a path is no member's. */
const MEMBER = /^\p{L}[\p{L}\p{N}_-]*(?::\p{L}[\p{L}\p{N}_-]*){0,2}(?![\p{L}\p{N}_*<{$/-]|\.\w)(?<!-)/u;

/** The members that a text calls by the names that palm gave them, and that are not installed. */
export function absentMembers(
  { text, role }: Referrer,
  { absent }: Surroundings,
  placeOf: PlaceOf,
): Suspect[] {
  if (role !== "main") return [];
  return absent.filter(isCallable).flatMap((needs) => {
    const { name } = needs;
    const offset = offsetsOf(text, name).find((at) => {
      const place = placeOf(at, name.length);
      return /[`"'/(]$/.test(place.before) && !/^(?:[\w/-]|\.\w)/.test(place.after) && isCall(place);
    });
    const message = `It names ${name}, which is not installed.`;
    return offset === undefined
      ? []
      : { code: "dead-name", written: name, offset, message, isCertain: false, needs };
  });
}

const CALL_LEAD = /(?:(?:^|[\s`"'(])\/|\b(?:subagent_type|agent|skill)\W{1,6})$/i;
const CALL_TAIL = /^[`"'*]{0,3} (?:skill|agent|subagent|command)\b/;

function isCall({ before, after }: TextPlace): boolean {
  return CALL_LEAD.test(before.slice(-40)) || CALL_TAIL.test(after);
}

const PLUGIN_SERVER = /mcp__(plugin_[\w-]{1,200}?)__/g;

/** The tools that a text or a matcher names as those of its own plugin's server, which has another name here. */
export function deadServers(
  { text, role, owners = [] }: Referrer,
  installed: Surroundings,
  placeOf: PlaceOf,
): Suspect[] {
  const { plugins, likelyPlugins, siblings, absent, names } = installed;
  if (!text.includes("mcp__plugin_")) return [];
  return [...text.matchAll(PLUGIN_SERVER)].flatMap(({ 0: written, 1: server = "", index: offset }) => {
    const owner = [...plugins.keys(), ...likelyPlugins].find((name) =>
      server.startsWith(`plugin_${inToolName(name)}_`),
    );
    if (owner === undefined || names.has(server)) return [];
    const isNamed = ({ kind, name }: NamedEntity): boolean =>
      kind === "mcp" && server === inToolName(`plugin_${owner}_${name}`);
    const needs = absent.find(isNamed);
    const isUsed = role === "config" || (role === "main" && !isExample(placeOf(offset, written.length)));
    const message = `It names the tools ${written}*, and no server is installed under that name.`;
    // A manual takes its examples from the other plugins of its marketplace.
    const isForeign = role !== "config" && owners.length > 0 && !owners.includes(owner);
    const isCertain = !isForeign && (siblings.some(isNamed) || (!needs && plugins.has(owner) && isUsed));
    return { code: "dead-name", written, offset, message, isCertain, needs };
  });
}
