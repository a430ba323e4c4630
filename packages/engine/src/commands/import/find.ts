import { basename, dirname, join, resolve } from "node:path";
import { helpFor, PalmError, unique } from "@palm/core/internal";
import { createRealPath, exists, isFolder } from "@palm/disk/internal";
import type { DiskView } from "../../scope/disk-view";
import { isInside, pathInside } from "../../scope/paths";
import { type Scope, showPath } from "../../scope/scope";
import { readAgentsToml } from "./agents-toml";
import { APM_FOLDER, APM_MANIFEST, readApmYml } from "./apm-yml";
import type { Imported, ManifestInput } from "./imported";
import { readSkillsLock } from "./skills-lock";

interface Format {
  name: string;
  /** Tells the format of a file under another name. */
  extension: RegExp;
  userFile(context: Scope["context"]): string;
  read(input: ManifestInput): Imported;
}

const FORMATS: readonly Format[] = [
  {
    name: "skills-lock.json",
    extension: /\.json$/i,
    userFile: ({ env, home }) =>
      join(env.XDG_STATE_HOME || home, env.XDG_STATE_HOME ? "skills" : ".agents", ".skill-lock.json"),
    read: readSkillsLock,
  },
  {
    name: "agents.toml",
    extension: /\.toml$/i,
    userFile: ({ env, home }) => join(env.DOTAGENTS_HOME || join(home, ".agents"), "agents.toml"),
    read: readAgentsToml,
  },
  {
    name: APM_MANIFEST,
    extension: /\.ya?ml$/i,
    userFile: ({ home }) => join(home, APM_FOLDER, APM_MANIFEST),
    read: readApmYml,
  },
];

const NAMES = FORMATS.map(({ name }) => name).join(", ");
const HELP = helpFor("import");

/** The absolute path of the file to import. */
export function findManifest(scope: Scope, given: string | undefined): string {
  const { context } = scope;
  const typed = given === undefined ? undefined : resolve(context.cwd, given);
  if (typed !== undefined && !isFolder(typed)) {
    if (exists(typed)) return typed;
    throw new PalmError("E_NOT_FOUND", `There is no file ${given}.`, HELP);
  }
  const inFolder = (folder: string): string[] => FORMATS.map(({ name }) => join(folder, name));
  const places =
    typed === undefined && scope.name === "global"
      ? [FORMATS.map(({ userFile }) => resolve(context.cwd, userFile(context)))]
      : unique(typed ? [typed] : [context.cwd, scope.root]).map(inFolder);
  const found = places.map((paths) => paths.filter(exists)).find((paths) => paths.length > 0) ?? [];
  const shown = (paths: readonly string[]): string => paths.map((path) => showPath(scope, path)).join(", ");
  const [first, second] = found;
  if (first === undefined)
    throw new PalmError("E_NOT_FOUND", `Found nothing to import. Looked for ${shown(places.flat())}.`, HELP);
  if (second === undefined) return first;
  throw new PalmError("E_AMBIGUOUS", `Found ${shown(found)}. Import one at a time:`, {
    next: { names: [pathInside(context.cwd, first) ?? first] },
  });
}

export function readImported(scope: Scope, disk: DiskView, path: string): Imported {
  const file = showPath(scope, path);
  const format = FORMATS.find(({ extension }) => extension.test(path));
  if (!format) throw new PalmError("E_USAGE", `palm imports ${NAMES}, and ${file} is none of them.`, HELP);
  const folder = dirname(path);
  // A file that the user names may lie anywhere. One in the project must not be a link out of it.
  const real = !isInside(scope.root, folder) ? createRealPath() : disk.real;
  const read = (name: string): string | undefined => disk.text(real(join(folder, name)))?.text;
  const has = (name: string): boolean => exists(join(folder, name));
  return format.read({ text: read(basename(path)) ?? "", file, read, has });
}
