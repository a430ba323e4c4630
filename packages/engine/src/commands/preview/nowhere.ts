import { join, resolve } from "node:path";
import type { ScopeName } from "@palm/core/internal";
import { scopeState } from "@palm/disk/internal";
import { openShared } from "@palm/merge";
import { BLANK_PROBE, type Probe, type Target } from "@palm/targets";
import type { DiskView } from "../../scope/disk-view";
import { locate, type Scope } from "../../scope/scope";
import { bareWorkspace, type Workspace } from "../../workspace/workspace";

/** A new project, or a new home, that is on no disk. So a preview is the same on every machine. */
export function emptyWorkspace(name: ScopeName, adapters: readonly Target[]): Workspace {
  const [home, root] = [resolve("/home"), resolve("/project")];
  const defaults = new Map(
    adapters.flatMap(({ homes }) => Object.entries(homes).map(([token, rule]) => [token, rule.default])),
  );
  const homeOf = (token: string): string =>
    join(home, token === "palm" ? ".palm" : (defaults.get(token) ?? ""));
  // A harness that installs into one of its agents needs one to exist.
  const probe: Probe = { ...BLANK_PROBE, folders: () => ["default"] };
  const scope: Scope = {
    name,
    root,
    pathInRepository: "",
    home: homeOf,
    expand: (path) => locate(scope, path),
    probe,
    manifestPath: "",
    lockPath: "",
    state: scopeState(homeOf("palm"), root),
    cacheFolder: "",
    adapters,
    context: { cwd: root, home, env: {} },
  };
  const disk: DiskView = {
    real: (path) => path,
    realAnywhere: (path) => path,
    show: (path) => path,
    state: () => ({ type: "missing" }),
    text: () => undefined,
    shared: (path, format) => openShared("", format, path),
    filesBelow: () => [],
    stage() {},
    isStaged: () => false,
  };
  return { ...bareWorkspace(scope), disk };
}
