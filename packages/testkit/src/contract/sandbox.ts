import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { joinPath, type ScopeName } from "@palm/core/internal";
import { type Context, install, type Report } from "@palm/engine";
import { type Options, TARGETS, type Target } from "@palm/targets";

/** What the adapter needs before anything can be installed for it. */
export interface ContractOptions {
  /** Files that the home folder needs before the harness can take anything, by their path in it. */
  home?: Readonly<Record<string, string>>;
  /** The same for the project. */
  project?: Readonly<Record<string, string>>;
}

interface ContractSubject {
  target: Target;
  scope: ScopeName;
  options: ContractOptions;
}

/** A throwaway machine. Of the real environment, only `PATH` reaches it. */
export interface Sandbox extends ContractSubject {
  /** Holds the home and the project. */
  root: string;
  home: string;
  project: string;
  /** The folder of `palm.yaml`. */
  base: string;
  context: Context;
  /** Installs all that a source with these files offers, and trusts its programs. */
  install(kit: FileTexts, keys?: Options): Promise<Report>;
  /** Every file by its path from `root`, apart from the source and palm's own. */
  files(): FileTexts;
}

/** One part of the contract. Each call of `open` gives a new machine. */
export type ContractClause = (open: () => Sandbox) => Promise<void>;

export const SOURCE = "./kit";

const NOT_THE_HARNESSES =
  /^[^/]+\/(\.git|(\.palm\/)?(kit|palm(\.lock)?\.yaml)|\.palm\/(state|cache|\.gitignore))$/;

export async function withSandboxes(subject: ContractSubject, clause: ContractClause): Promise<void> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "palm-contract-")));
  try {
    await clause(() => createSandbox(mkdtempSync(join(folder, "world-")), subject));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The built-in adapters stay, since the sources here are in their formats. */
export function adaptersWith(target: Target): readonly Target[] {
  return TARGETS.includes(target) ? TARGETS : [...TARGETS, target];
}

function createSandbox(root: string, subject: ContractSubject): Sandbox {
  const { target, scope, options } = subject;
  // These names break a command that is quoted carelessly.
  const [home, project] = [join(root, "my home"), join(root, "it's my project")];
  const base = scope === "global" ? join(home, ".palm") : project;
  for (const folder of [home, project]) mkdirSync(folder);
  writeFiles(home, options.home ?? {});
  writeFiles(project, options.project ?? {});
  const context: Context = {
    cwd: base,
    home,
    env: { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" },
    global: scope === "global",
    offline: true,
    adapters: adaptersWith(target),
    consent: async () => true,
  };
  return {
    ...subject,
    root,
    home,
    project,
    base,
    context,
    install(kit, keys = {}) {
      const lines = Object.entries({ targets: [target.id], ...keys }).map(
        ([key, value]) => `${key}: ${JSON.stringify(value)}\n`,
      );
      writeFiles(base, { "palm.yaml": lines.join("") });
      writeFiles(join(base, SOURCE), kit);
      return install(context, { source: SOURCE, all: true, allowExec: ["all"] });
    },
    files: () => readFiles(root, NOT_THE_HARNESSES),
  };
}

/** Text by relative path. */
export type FileTexts = Readonly<Record<string, string>>;

export function writeFiles(folder: string, files: FileTexts): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** Every file below a folder, apart from those at or below a path that `skipped` matches. */
function readFiles(folder: string, skipped: RegExp, below = ""): FileTexts {
  const entries = readdirSync(join(folder, below), { withFileTypes: true }).flatMap((entry) => {
    const path = joinPath(below, entry.name);
    if (skipped.test(path)) return [];
    return entry.isDirectory()
      ? Object.entries(readFiles(folder, skipped, path))
      : [[path, readFileSync(join(folder, path), "utf8")]];
  });
  return Object.fromEntries(entries);
}
