import { basename, dirname, join } from "node:path";
import { cached, decode, type Format, isSafePath, PalmError } from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import {
  type Change,
  createRealPath,
  type FileState,
  fileState,
  filesBelow,
  readBytes,
  readText,
  stateOf,
  type TextFile,
} from "@palm/disk/internal";
import { openShared, type SharedFile } from "@palm/merge";
import { pathInside } from "./paths";
import { locate, type Scope, show, showPath } from "./scope";

/** The disk as one plan sees it. Each file is read once, when first asked for. */
export interface DiskView {
  /** Where a path really leads. In a project, throws if that is outside the root or in `.git`. */
  real(path: string): string;
  /** The same for an absolute path that an adapter gave, such as a harness's settings in the home folder. */
  realAnywhere(path: string): string;
  /** `realAnywhere` for a path as outputs and the lock write it. */
  locate(path: string): string;
  /** An absolute path with the links above it followed, and not one at the path itself. */
  unfollowed(path: string): string;
  /** A real path, for messages. */
  show(real: string): string;
  state(real: string): FileState;
  text(real: string): TextFile | undefined;
  shared(real: string, format: Format): SharedFile;
  /** The files below a real folder. */
  filesBelow(real: string, skip?: (name: string) => boolean): string[];
  /** From now on the view shows the file as this change will leave it. */
  stage(change: Change): void;
  /** Whether what the view shows of a file is not on the disk yet, so that no backup could hold it. */
  isStaged(real: string): boolean;
  /** Whether a staged change deletes the file. */
  isRemoved(real: string): boolean;
}

export function viewDisk(scope: Scope): DiskView {
  const realPath = createRealPath();
  const reals = new Map<string, string>();
  const states = new Map<string, FileState>();
  const texts = new Map<string, TextFile | undefined>();
  const sharedFiles = new Map<string, SharedFile>();
  const staged = new Map<string, boolean>();

  function confine(path: string): string {
    const real = realPath(locate(scope, path));
    const inside = pathInside(scope.root, real);
    if (scope.name === "global" || inside === "" || (inside !== undefined && isSafePath(inside))) return real;
    const where = inside === undefined ? "out of the project" : "into .git";
    const message = `A symlink leads ${show(scope, path)} ${where}, to ${real}. Remove the link.`;
    throw new PalmError("E_UNSAFE", message);
  }

  const view: DiskView = {
    real: (path) => cached(reals, path, () => confine(path)),
    realAnywhere: realPath,
    locate: (path) => realPath(locate(scope, path)),
    unfollowed: (path) => join(realPath(dirname(path)), basename(path)),
    filesBelow: (real, skip) => filesBelow(real, skip).filter((path) => staged.get(path) !== false),
    stage({ path, content }) {
      const bytes = content?.bytes;
      states.set(path, bytes ? stateOf(bytes, content.executable) : { type: "missing" });
      texts.set(path, bytes && { text: decode(bytes), hash: sha256(bytes) });
      sharedFiles.delete(path);
      staged.set(path, bytes !== undefined);
    },
    isStaged: (real) => staged.get(real) === true,
    isRemoved: (real) => staged.get(real) === false,
    show: (real) => showPath(scope, real),
    state: (real) =>
      cached(states, real, () => {
        const state = fileState(real);
        return state.type === "file" && !scope.hasModes ? { ...state, executable: undefined } : state;
      }),
    text: (real) => cached(texts, real, () => readText(real, view.show(real))),
    shared: (real, format) =>
      cached(sharedFiles, real, () => openShared(view.text(real)?.text ?? "", format, view.show(real))),
  };
  return view;
}

/** A file's bytes as text, whatever they are. A missing file is empty. */
export function textAt(real: string): string {
  return decode(readBytes(real) ?? new Uint8Array());
}
