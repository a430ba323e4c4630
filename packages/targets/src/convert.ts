import {
  decode,
  ENTITY_KINDS,
  type Entity,
  type EntityKind,
  encode,
  type Fragment,
  info,
  isObject,
  isSafeName,
  isSafePath,
  label,
  type Note,
  PalmError,
  type ScopeName,
} from "@palm/core/internal";
import { TARGETS } from "./adapters";
import { BLANK_MACHINE } from "./places";
import { secretNotes, withoutSecrets } from "./programs/secrets";
import { readFile } from "./read-file";
import { render } from "./render";
import { type Adapter, asTarget, type Options, type Target } from "./target";

/** One file to convert. */
export interface SourceFile {
  /** Where it lies, in a project, a home folder or a plugin. That usually shows its kind and its format. */
  path: string;
  content: string | Uint8Array;
}

/** How to read a file, and what to make of it. A harness is a built-in one's id, or comes from `defineTarget`. */
export interface ConvertOptions extends Options {
  to: string | Adapter | readonly (string | Adapter)[];
  /** The harness whose format the file is in, where neither its path nor its keys show that. */
  from?: string | Adapter;
  /** What the file is, where its path does not show that. Of a config with hooks and servers, this picks one. */
  kind?: EntityKind;
  /** `project` unless given. Global paths start with `~/`, and are those that apply when no variable moves them. */
  scope?: ScopeName;
  /** Another name, for a file that is one entity. */
  as?: string;
  /** The folder in the project that a command's `${CLAUDE_PLUGIN_ROOT}` is to stand for. Its root unless given. */
  pluginRoot?: string;
}

/** What a file becomes. */
export interface Converted {
  /** The files that are the entity's alone. */
  files: { path: string; content: string; executable: boolean }[];
  /** Entries for files that the user shares, such as a server in a config. `@palm/merge` puts them in. */
  fragments: Fragment[];
  /** All that was lost or changed, and what the user must do in a harness. */
  notes: Note[];
}

/**
 * Converts an agent, rule, skill, hook file or MCP config from one harness's format to others'. Literal secrets in
 * hooks and servers become references. It touches no disk, and asks no consent: that is up to whoever writes the result.
 */
export function convert(file: SourceFile, options: ConvertOptions): Converted {
  check(file, options);
  const { kind, scope, as, pluginRoot: files, loadOnce, bridgeHooks } = options;
  const targets = [options.to].flat().map(targetOf);
  const from = options.from === undefined ? undefined : targetOf(options.from);
  const formats = [...new Set([...TARGETS, ...targets, ...(from ? [from] : [])])];
  const bytes = typeof file.content === "string" ? encode(file.content) : file.content;
  const reading = readFile({ path: file.path.replaceAll("\\", "/"), bytes }, { kind, from, formats });
  if (as !== undefined && reading.entities.length > 1)
    throw new PalmError("E_USAGE", `${file.path} holds several entities, so "as" cannot name it.`);

  const homes = new Map(
    formats.flatMap((target) => Object.entries(target.homes).map(([token, home]) => [token, home.default])),
  );
  const homePath = (path: string): string =>
    path.replace(/^<([\w-]+)>/, (_, token: string) =>
      ["~", token === "palm" ? ".palm" : homes.get(token)].filter(Boolean).join("/"),
    );
  const results = reading.entities.map(cleaned).map(({ entity, notes }) => {
    const rendered = render(entity, {
      targets,
      formats,
      scope,
      as,
      files,
      loadOnce,
      bridgeHooks,
      machine: { ...BLANK_MACHINE, homePath },
    });
    return { outputs: rendered.outputs, notes: [...notes, ...rendered.notes, ...scriptNotes(entity, files)] };
  });
  const outputs = results
    .flatMap((result) => result.outputs)
    .map((output) => ({ ...output, path: homePath(output.path) }));
  return {
    files: outputs.flatMap((output) =>
      output.type === "file"
        ? { path: output.path, content: decode(output.bytes), executable: output.executable }
        : [],
    ),
    fragments: outputs.filter((output) => output.type === "fragment"),
    notes: [...reading.notes, ...results.flatMap(({ notes }) => notes)],
  };
}

/** `convert` sees one file, so the scripts that it names in its plugin are the caller's to copy. */
function scriptNotes(entity: Entity, pluginRoot: string | undefined): Note[] {
  const namesPlugin =
    (entity.kind === "hook" || entity.kind === "mcp") &&
    /PLUGIN_ROOT|extensionPath/.test(JSON.stringify(entity));
  const message = `It runs files of its plugin. Copy those to ${pluginRoot ?? "the project's root, or give pluginRoot"}.`;
  return namesPlugin ? [info("manual-step", message, { entity: label(entity) })] : [];
}

function cleaned(original: Entity): { entity: Entity; notes: Note[] } {
  if (!isSafeName(original.name))
    throw new PalmError("E_UNSAFE", `${original.path} has no name that is one safe path segment.`);
  if (original.kind !== "hook" && original.kind !== "mcp") return { entity: original, notes: [] };
  const { entity, variables } = withoutSecrets(original);
  return { entity, notes: secretNotes(variables, { entity: label(entity) }) };
}

function targetOf(given: string | Adapter): Target {
  if (typeof given !== "string") return asTarget(given);
  const target = TARGETS.find(({ id, aliases }) => id === given || aliases?.includes(given));
  if (target) return target;
  const ids = TARGETS.map(({ id }) => id).join(", ");
  throw new PalmError("E_USAGE", `"${given}" is not a target. The built-in ones are ${ids}.`);
}

const OPTIONS = ["to", "from", "kind", "scope", "as", "pluginRoot", "loadOnce", "bridgeHooks"];

/** Types do not bind a caller in JavaScript, who should get a coded error all the same. */
function check(file: SourceFile, options: ConvertOptions): void {
  const { kind, scope, as, pluginRoot } = isObject(options)
    ? (options as ConvertOptions)
    : ({} as ConvertOptions);
  const rules: [isKept: boolean, rule: string][] = [
    [
      typeof file?.path === "string" &&
        (typeof file.content === "string" || file.content instanceof Uint8Array),
      "A file has a path, and text or bytes as its content",
    ],
    [[options?.to ?? []].flat().length > 0, "The options must say which harness to convert to"],
    [
      Object.keys(options ?? {}).every((key) => OPTIONS.includes(key)),
      `The options are ${OPTIONS.join(", ")}`,
    ],
    [kind === undefined || ENTITY_KINDS.includes(kind), `kind is one of ${ENTITY_KINDS.join(", ")}`],
    [[undefined, "project", "global"].includes(scope), "scope is project or global"],
    [as === undefined || (typeof as === "string" && isSafeName(as)), "as takes letters, digits and hyphens"],
    [
      pluginRoot === undefined || (typeof pluginRoot === "string" && isSafePath(pluginRoot)),
      "pluginRoot is a relative path that does not lead upwards",
    ],
  ];
  const broken = rules.find(([isKept]) => !isKept);
  if (broken) throw new PalmError("E_USAGE", `${broken[1]}.`);
}
