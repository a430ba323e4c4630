import { examine } from "@palm/consent";
import { encode, joinPath, memoryTree, openFiles } from "@palm/core/internal";
import { read } from "@palm/targets";

export const ROOT = "${CLAUDE_PLUGIN_ROOT}";

export const script = (...lines) => ({ content: ["#!/bin/sh", ...lines, ""].join("\n"), mode: "executable" });
export const link = (target) => ({ content: target, mode: "symlink" });

/** A hook file in Claude Code's dialect that runs this command on `Stop`. */
export const onStop = (command) => ({
  "hooks/hooks.json": JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } }),
});

/**
 * Examines the `hooks.json` among these files of a git source, which lie in the plugin folder `root`.
 * `copied` has the paths of its closure within that folder, less the hook file itself.
 */
export async function examineHook(files, root = "", options = {}) {
  const source = Object.fromEntries(
    Object.entries(files).map(([path, file]) => [joinPath(root, path), file]),
  );
  const path = Object.keys(source).find((path) => path.endsWith("/hooks.json"));
  const [{ entity }] = read({ path, bytes: encode(source[path]) }, { kind: "hook" });
  const tree = await openFiles(memoryTree(source));
  const examined = await examine(tree, { ...entity, root }, { root, author: "git", ...options });
  const closure = examined.program.files.filter((file) => file.path !== path);
  return {
    ...examined,
    command: examined.entity.variants[0].handlers[0].command,
    copied: closure.map((file) => file.path.slice(root && root.length + 1)),
  };
}
