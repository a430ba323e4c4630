import { decode, encode, PalmError } from "@palm/core/internal";
import { type Change, modeOf, readBytes } from "@palm/disk/internal";
import { splitBlocks, withBlocks } from "../inventory/blocks";
import type { DiskView } from "../scope/disk-view";
import { hashIn } from "./changes";

/** One-off changes to files that palm does not own. Each is staged, so whatever is planned next sees its result. */
export interface FileEdits {
  changes: Change[];
  make(change: Change): void;
  /** Undefined deletes the file. */
  setText(real: string, text: string | undefined, options?: Pick<Change, "backupAs">): void;
  /** Throws `E_CONFLICT` if something is there. */
  create(real: string, content: NonNullable<Change["content"]>): void;
  remove(real: string, options?: Pick<Change, "backupAs">): void;
  /** Removes an instruction file, or where palm has blocks in it, the rest. */
  removeText(real: string, options?: Pick<Change, "backupAs">): void;
  rename(from: string, to: string): void;
}

export function createEdits(disk: DiskView): FileEdits {
  const edits: FileEdits = {
    changes: [],
    make(change) {
      edits.changes.push(change);
      disk.stage(change);
    },
    setText(path, text, options) {
      if (text === disk.text(path)?.text) return;
      edits.make({
        path,
        expect: disk.text(path)?.hash,
        content: text === undefined ? undefined : { bytes: encode(text) },
        ...options,
      });
    },
    create(path, content) {
      if (disk.state(path).type !== "missing") {
        throw new PalmError(
          "E_CONFLICT",
          `${disk.show(path)} is there already, and palm will not overwrite it. Move or delete it.`,
        );
      }
      edits.make({ path, expect: undefined, content: { ...content, isPrecious: true } });
    },
    remove: (path, options) =>
      edits.make({ path, expect: hashIn(disk.state(path)), content: undefined, ...options }),
    removeText(path, options) {
      const text = decode(readBytes(path) ?? new Uint8Array());
      const { blocks } = splitBlocks(text, disk.show(path));
      if (blocks.length > 0) edits.setText(path, withBlocks("", blocks, disk.show(path)), options);
      else edits.remove(path, options);
    },
    rename(from, to) {
      edits.create(to, { bytes: readBytes(from) ?? new Uint8Array(), mode: modeOf(from) });
      edits.remove(from);
    },
  };
  return edits;
}
