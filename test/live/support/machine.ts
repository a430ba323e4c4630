import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { type Files, writeFiles } from "./files.js";
import { run } from "./process.js";

const PALM = fileURLToPath(new URL("../../../apps/cli/dist/palm.js", import.meta.url));

export const SCOPES = [
  { scope: "project", flags: [] },
  { scope: "global", flags: ["-g"] },
];

export type Machine = Awaited<ReturnType<typeof createMachine>>;

/** A throwaway home, a project, and a repository with the kit's files. Both paths have a space. */
export async function createMachine(kit: Files) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "palm-live-")));
  const folder = (name: string) => {
    mkdirSync(join(root, name), { recursive: true });
    return join(root, name);
  };
  const [home, project, source] = [folder("my home"), folder("my project"), folder("kit")];
  const env = { PATH: process.env.PATH ?? "", HOME: home, TMPDIR: folder("tmp"), GIT_CONFIG_NOSYSTEM: "1" };
  const git = (cwd: string, ...args: string[]) => run(["git", ...args], { cwd, env });
  const palm = (...args: string[]) => run([process.execPath, PALM, ...args], { cwd: project, env });

  writeFiles(home, { ".gitconfig": "[user]\nname = test\nemail = test@example.com\n" });
  writeFiles(project, { "src/main.txt": "" });
  writeFiles(source, kit);
  for (const repository of [project, source]) {
    await git(repository, "init");
    await git(repository, "add", "--all");
    await git(repository, "commit", "--message", "Start");
  }

  const url = pathToFileURL(source).href;
  const hints: Note[] = [];

  /** Runs `palm install` with these words, consenting to its programs, and gives palm's notes. */
  async function installAllowing(...words: string[]): Promise<Note[]> {
    const { programs = [] }: Plan = JSON.parse(
      (await palm("install", ...words, "--dry-run", "--json")).stdout,
    );
    const pins = programs.map(({ kind, name, source, hash }) => `${kind}:${name}@${source}=${hash}`);
    const consent = pins.length > 0 ? ["--allow-exec", pins.join()] : [];
    const { warnings, notes = [] } = JSON.parse(
      (await palm("install", ...words, ...consent, "--json")).stdout,
    );
    hints.push(...notes);
    return warnings;
  }

  return {
    home,
    project,
    source,
    url,
    env,
    palm,
    installAllowing,
    /** What those installs said besides warnings, such as the steps to take in a harness. */
    hints,
    /** Installs all of the kit, consenting to its programs, and gives palm's notes. */
    async install(...flags: string[]): Promise<Note[]> {
      const { items }: Listing = JSON.parse((await palm("install", url, "--json")).stdout);
      return installAllowing(url, ...items.map(({ kind, name }) => `${kind}:${name}`), ...flags);
    },
    /** Installs all of the kit that needs no consent. */
    installAll: (...flags: string[]) => palm("install", url, "--all", ...flags),
    remove: (...flags: string[]) => palm("remove", "kit", "--all", ...flags),
    dispose: () => rmSync(root, { recursive: true, force: true }),
  };
}

export interface Note {
  code: string;
  message: string;
  entity?: string;
  target?: string;
}

interface Listing {
  items: { kind: string; name: string }[];
}

interface Plan {
  programs?: { kind: string; name: string; source: string; hash: string }[];
}
