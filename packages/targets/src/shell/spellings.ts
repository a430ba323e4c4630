import {
  asObject,
  filled,
  type Json,
  mapParts,
  mapValues,
  PLUGIN_ROOT,
  PROJECT_ROOT,
  pickBy,
  shellWord,
  textOf,
  variableName,
} from "@palm/core/internal";

/** The names by which harnesses give a program its plugin's folder. @beta */
export const PLUGIN_VARIABLES = [
  "CLAUDE_PLUGIN_ROOT",
  "CURSOR_PLUGIN_ROOT",
  "CODEX_PLUGIN_ROOT",
  "COPILOT_PLUGIN_ROOT",
  "PLUGIN_ROOT",
  "extensionPath",
];

const PROJECT_VARIABLES = [
  "CLAUDE_PROJECT_DIR",
  "CURSOR_PROJECT_DIR",
  "GEMINI_PROJECT_DIR",
  "COPILOT_PROJECT_DIR",
  "DEVIN_PROJECT_DIR",
  "QODER_PROJECT_DIR",
  "GROK_WORKSPACE_ROOT",
  "workspaceFolder",
  "workspacePath",
];

// A default may hold one level of references itself: ${A:-${B:-.}}.
const ROOT_REFERENCE =
  /(?<!\\)\$(?:(\w{1,40})|\{(?:env:)?(\w{1,40})(?::?[-?=](?:[^{}]|\{[^{}]{0,200}\}){0,200})?\})/g;

/** Rewrites every spelling of the plugin's and the project's folder to palm's own. */
export function withNeutralRoots(text: string): string {
  const separated = text.replace(/\$\{(?:\/|pathSeparator)\}/g, "/");
  // A command that sets the variable itself means its own value.
  const assigned = new Set(text.match(/\b\w+(?==)/g));
  return separated.replace(ROOT_REFERENCE, (whole, bare: string | undefined, braced: string | undefined) => {
    const name = bare ?? braced ?? "";
    if (PROJECT_VARIABLES.includes(name)) return PROJECT_ROOT;
    return PLUGIN_VARIABLES.includes(name) && !assigned.has(name) ? PLUGIN_ROOT : whole;
  });
}

/** Rewrites any harness's way to name a variable in a config value to `${NAME}`. */
export function withNeutralReferences(value: string, { readsBare }: { readsBare: boolean }): string {
  const braced = withNeutralRoots(value)
    .replaceAll("${userHome}", "${HOME}")
    .replace(/\$\{\{ ?github\.workspace ?\}\}/g, () => PROJECT_ROOT)
    .replace(
      /\$\{\{ ?(?:secrets|vars?|env)\.(\w{1,200}) ?\}\}|\$?\{env:(\w{1,200})\}/g,
      (_, a?: string, b?: string) => `\${${a ?? b}}`,
    )
    .replace(/\$\{(?:input:|user_config\.)([\w.-]{1,200})\}/g, (_, id: string) => `\${${variableName(id)}}`);
  return readsBare || /^\$\w+$/.test(braced) ? braced.replace(/\$([A-Z_][A-Z0-9_]*)\b/g, "$${$1}") : braced;
}

/** A config value as one shell word, in which its references still expand. `quote` gets the text between them. */
export function shellValue(value: string, quote = shellWord): string {
  const word = mapParts(value, (part) => {
    if (part.type === "text") return quote(part.text);
    if (part.type !== "variable") return `"${textOf(part)}"`;
    return `"\${${part.name}${part.fallback ? `:-${part.fallback.replace(/["$`\\]/g, "\\$&")}` : ""}}"`;
  });
  return word || "''";
}

/** A map of config values, with their references in the neutral form. Undefined when it is empty. */
export function readStrings(map: Json | undefined): Record<string, string> | undefined {
  const scalars = pickBy(asObject(map), (value) => typeof value !== "object");
  return filled(mapValues(scalars, (value) => withNeutralReferences(String(value), { readsBare: true })));
}
