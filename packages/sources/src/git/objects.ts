import { enforceLimit, type FileMode, inBatches, sortBy, type Tree, unique } from "@palm/core/internal";
import type { Remote } from "./remote";
import { type GitOptions, gitCatFile, gitText } from "./run";

const MODES: Record<string, FileMode> = { "100755": "executable", "120000": "symlink" };

// simple-git holds a command's output twice while it joins the pieces.
const BATCH_BYTES = 8 * 1024 * 1024;

/** The files of a commit in a cached repository. Contents that the cache lacks are fetched in bulk. */
export async function readCommit(
  cwd: string,
  commit: string,
  remote: Remote,
  options: GitOptions,
): Promise<Tree> {
  const rows = (await gitText(["ls-tree", "-r", "-z", commit], { cwd }, options)).split("\0");
  enforceLimit("sourceFiles", rows.length - 1, remote.url);
  const blobs = rows.flatMap((row) => {
    const tab = row.indexOf("\t");
    const [mode = "", type, id = ""] = row.slice(0, tab).split(" ");
    return type === "blob" ? [{ path: row.slice(tab + 1), mode: MODES[mode] ?? "file", id }] : [];
  });
  const ids = new Map(blobs.map(({ path, id }) => [path, id]));

  async function sizesOf(wanted: readonly string[]): Promise<Map<string, number>> {
    const input = `${wanted.join("\n")}\n`;
    const lines = (await gitText(["cat-file", "--batch-check", "--buffer"], { cwd, input }, options)).split(
      "\n",
    );
    const found = lines.map((line) => line.split(" ")).filter(([, type]) => type === "blob");
    return new Map(found.map(([id = "", , size]) => [id, Number(size)]));
  }

  async function read(paths: readonly string[]): Promise<Map<string, Uint8Array>> {
    const wanted = unique(paths.flatMap((path) => ids.get(path) ?? []));
    if (wanted.length === 0) return new Map();
    let sizes = await sizesOf(wanted);
    if (sizes.size < wanted.length) {
      await remote.fetchBlobs(
        cwd,
        wanted.filter((id) => !sizes.has(id)),
      );
      sizes = await sizesOf(wanted);
    }
    for (const path of paths) enforceLimit("fileBytes", sizes.get(ids.get(path) ?? "") ?? 0, path);
    const contents = new Map<string, Uint8Array>();
    for (const batch of inBatches(sizes, BATCH_BYTES)) {
      const output = await gitCatFile(
        ["--batch", "--buffer"],
        { cwd, input: `${batch.join("\n")}\n` },
        options,
      );
      splitBatch(output, contents);
    }
    return new Map(
      paths.flatMap((path) => {
        const bytes = contents.get(ids.get(path) ?? "");
        return bytes ? [[path, bytes] as const] : [];
      }),
    );
  }

  return { files: new Map(sortBy(blobs, ({ path }) => path).map(({ path, mode }) => [path, mode])), read };
}

/** Each object comes as `<id> blob <size>`, a newline, its bytes and another newline. */
function splitBatch(output: Buffer, contents: Map<string, Uint8Array>): void {
  for (let offset = 0, end = output.indexOf(10); end !== -1; end = output.indexOf(10, offset)) {
    const [id = "", type, size] = output.toString("latin1", offset, end).split(" ");
    offset = end + 1;
    if (type !== "blob") continue;
    contents.set(id, output.subarray(offset, offset + Number(size)));
    offset += Number(size) + 1;
  }
}
