import {
  decode,
  type Entity,
  type EntityKind,
  encode,
  type Fragment,
  info,
  label,
  type Note,
  PalmError,
  type ScopeName,
  unique,
} from "@palm/core/internal";
import { TARGETS } from "./adapters";
import { checkArguments, targetOf } from "./arguments";
import { isConfig } from "./kinds";
import { readFile } from "./read";
import { blankMachine, render } from "./render";
import { combine } from "./rendered";
import type { Adapter, Options } from "./target";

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
 * Converts an agent, rule, skill, hook file or MCP config from one harness's format to others': `read`, then `render`.
 * It touches no disk, and asks no consent: that is up to whoever writes the result.
 */
export function convert(file: SourceFile, options: ConvertOptions): Converted {
  checkArguments("convert", file, options);
  const { kind, scope, as, pluginRoot: files, loadOnce, bridgeHooks } = options;
  const targets = [options.to].flat().map(targetOf);
  const from = options.from === undefined ? undefined : targetOf(options.from);
  const formats = unique([...TARGETS, ...targets, ...(from ? [from] : [])]);
  const bytes = typeof file.content === "string" ? encode(file.content) : file.content;
  const { readings, unread } = readFile({ path: file.path, bytes }, { kind, from, formats });
  if (as !== undefined && readings.length > 1)
    throw new PalmError("E_USAGE", `${file.path} holds several entities, so "as" cannot name it.`);

  const machine = blankMachine(formats);
  const { outputs, notes } = combine(
    readings.map(({ entity, notes: own }) => {
      const rendered = render(entity, { targets, formats, scope, as, files, loadOnce, bridgeHooks, machine });
      return {
        outputs: rendered.outputs.map((output) => ({ ...output, path: machine.homePath(output.path) })),
        notes: [...own, ...rendered.notes, ...scriptNotes(entity, files)],
      };
    }),
  );
  return {
    files: outputs.flatMap((output) =>
      output.type === "file"
        ? { path: output.path, content: decode(output.bytes), executable: output.executable }
        : [],
    ),
    fragments: outputs.filter((output) => output.type === "fragment"),
    notes: [...unread, ...notes],
  };
}

/** `convert` sees one file, so the scripts that it names in its plugin are the caller's to copy. */
function scriptNotes(entity: Entity, pluginRoot: string | undefined): Note[] {
  const namesPlugin = isConfig(entity) && /PLUGIN_ROOT|extensionPath/.test(JSON.stringify(entity));
  const message = `It runs files of its plugin. Copy those to ${pluginRoot ?? "the project's root, or give pluginRoot"}.`;
  return namesPlugin ? [info("manual-step", message, { entity: label(entity) })] : [];
}
