import { basename, dirname } from "node:path";
import { info, label, type Note, sortBy, unique, uniqueBy, warning } from "@palm/core/internal";
import { ignoredByGit } from "@palm/sources/internal";
import { allPlaces, locationsOf, render, type Target } from "@palm/targets";
import { shownPath, skillFiles } from "../../inventory/documents";
import type { LoadedItem } from "../../inventory/found";
import { backupName } from "../../plan/changes";
import type { FileEdits } from "../../plan/edits";
import { pathInside } from "../../scope/paths";
import { locate } from "../../scope/scope";
import { renderOptions } from "../../scope/site";
import { showsIn } from "../../workspace/targets";
import type { Workspace } from "../../workspace/workspace";
import { taking } from "../switch/toggles";
import type { Adoption } from "./adoption";
import type { Chosen, Copy } from "./choose";

/** Takes out the copies that palm's files will stand in for. One that some harness would miss stays, with a note. */
export function removeOriginals(
  workspace: Workspace,
  edits: FileEdits,
  { chosen, adoption, targets }: { chosen: Chosen; adoption: Adoption; targets: readonly Target[] },
): { notes: Note[]; prune: string[] } {
  const { scope, disk } = workspace;
  const { kind, name } = adoption.entry;
  const served = targets.filter((target) =>
    isServed(workspace, adoption, { target, kind: chosen.copy[0].kind }),
  );
  const written = locationsOf({ kind: chosen.copy[0].kind, name }, served, scope.name).map(({ path }) =>
    disk.realAnywhere(locate(scope, path)),
  );
  const results = chosen.equals.map((copy) => {
    const [{ real, file, owner }] = copy;
    const path = shownPath(disk, file);
    const readers = unique(copy.map(({ target }) => target));
    const unserved = readers.filter(
      (target) => !served.includes(target) && showsIn(scope, target, scope.name),
    );
    const ids = (unserved.length > 0 ? unserved : readers).map(({ id }) => id).join(", ");
    const isOverwritten = written.some((place) => pathInside(place, real) !== undefined);
    const about = { entity: label({ kind, name }), path };
    if (
      !owner &&
      !isOverwritten &&
      (unserved.length > 0 || !readers.some((target) => served.includes(target)))
    ) {
      return {
        notes: [
          warning(
            "kept",
            `Left the original in ${path} for ${ids}, which palm.yaml does not install it for.`,
            about,
          ),
        ],
        prune: [],
      };
    }
    // The kit has the chosen file itself. An entry loses its secrets and its comments there, and a twin may differ in its frontmatter.
    const isBackedUp = copy !== chosen.copy || copy[0].inConfig !== undefined;
    const prune = remove(workspace, edits, copy, { isBackedUp, adoption });
    return { notes: isOverwritten ? [] : [info("adopted", `Took it out of ${path}.`, about)], prune };
  });
  return { notes: results.flatMap(({ notes }) => notes), prune: results.flatMap(({ prune }) => prune) };
}

function isServed(
  workspace: Workspace,
  { entity }: Adoption,
  { target, kind }: { target: Target; kind: LoadedItem["kind"] },
): boolean {
  const { scope } = workspace;
  if (!entity) return allPlaces(target, kind, scope.name).length > 0;
  const { outputs, notes } = render(entity, {
    ...renderOptions(workspace.site, [target.id]),
    bridgeHooks: workspace.manifest?.bridgeHooks,
  });
  return outputs.length > 0 && !notes.some(({ code }) => code === "skipped-target");
}

/** Gives the folders that this may leave empty, innermost first. */
function remove(
  { disk }: Workspace,
  edits: FileEdits,
  copy: Copy,
  { isBackedUp, adoption }: { isBackedUp: boolean; adoption: Adoption },
): string[] {
  const [{ real, file, inConfig, kind }] = copy;
  const backup = (path: string): { backupAs?: string } => ({
    backupAs: isBackedUp ? backupName(disk.show(path)) : undefined,
  });
  if (inConfig) {
    for (const { inConfig: own = inConfig } of uniqueBy(copy, ({ key }) => key)) {
      const { container, id } = taking(own);
      const { text, isHollow } = disk
        .shared(real, container.format)
        .edit({ put: [], take: [{ container, id }] });
      // A file that is there for one hook set would be invalid without it.
      edits.setText(real, isHollow && container.boilerplate ? undefined : text, backup(real));
    }
    return [];
  }
  if (kind === "instruction") {
    edits.removeText(real, backup(real));
    return [];
  }
  const folder = dirname(real);
  const inKit = new Set(adoption.files.map(({ path }) => path));
  const isMoved = ({ path }: { path: string }): boolean => inKit.has(`skills/${adoption.entry.name}/${path}`);
  const files =
    basename(file) === "SKILL.md"
      ? skillFiles(folder)
          .filter(isMoved)
          .map((inside) => inside.real)
      : [real];
  for (const path of files) edits.remove(path, backup(path));
  const foldersUpFrom = (path: string): string[] =>
    path === folder ? [] : [dirname(path), ...foldersUpFrom(dirname(path))];
  return files.length === 1 && basename(file) !== "SKILL.md"
    ? []
    : sortBy(unique(files.flatMap(foldersUpFrom)), String).reverse();
}

/** In a project, what was one person's becomes everyone's. */
export async function privacyNotes(workspace: Workspace, copies: readonly Copy[]): Promise<Note[]> {
  return (await privateAmong(workspace, copies)).map((thing) =>
    warning(
      "shared",
      `${workspace.disk.show(thing.real)} was yours alone, and the files that palm writes are for the team. Read them before you commit.`,
      { entity: label(thing) },
    ),
  );
}

/** The copies that a project's team does not have: outside it, local by their name, or ignored by git. */
export async function privateAmong({ scope }: Workspace, copies: readonly Copy[]): Promise<LoadedItem[]> {
  if (scope.name === "global") return [];
  const things = copies.map(([thing]) => ({ thing, path: pathInside(scope.root, thing.real) }));
  const ignored = await ignoredByGit(
    scope.root,
    things.flatMap(({ path }) => path ?? []),
    scope.context,
  );
  return things
    .filter(
      ({ path }) =>
        path === undefined || /\.local\.\w+$/.test(path) || ignored.some((file) => file.path === path),
    )
    .map(({ thing }) => thing);
}
