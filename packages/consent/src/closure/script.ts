import { baseOf, decode, type EntityFile, isBinary } from "@palm/core/internal";
import { addFromCode, locatesItself, readsRoot } from "./code";
import { addFromLiterals } from "./literals";
import { addFromShell } from "./shell-script";
import { noUsedPaths, type PluginFolder, type UsedPaths } from "./used-paths";

const SHELL_ENDING = /\.(sh|bash|zsh|cmd)$/;
const CODE_ENDING = /\.([cm]?[jt]s|py|rb|pl|php|ps1)$/;
const [HASH, BANG] = [0x23, 0x21];

export function isScript({ path, bytes }: EntityFile): boolean {
  const hasShebang = bytes[0] === HASH && bytes[1] === BANG;
  // A file without an ending may be a program, unless it is named as LICENSE is.
  const mayRun = SHELL_ENDING.test(path) || CODE_ENDING.test(path) || !/\.|^[A-Z]+$/.test(baseOf(path));
  return (hasShebang || mayRun) && !isBinary(bytes);
}

/** What one file reaches. In a plugin, a program that can learn where it lies may reach all of it. */
export function pathsUsedBy(file: EntityFile, plugin: PluginFolder): UsedPaths {
  const { path, bytes, executable } = file;
  const used = noUsedPaths();
  if (!isScript(file)) return { ...used, isOpaque: plugin.isPlugin && executable && isBinary(bytes) };
  const text = decode(bytes);
  const [firstLine = ""] = text.split("\n", 1);
  const isShell = SHELL_ENDING.test(path) || /^#!.*\b(ba|z|da)?sh\b/.test(firstLine);
  const comment = /\.([cm]?[jt]s|php)$/.test(path) ? /^\s*(\/\/|\/\*(?!.*\*\/)|\* )/ : /^\s*#/;
  const code = text.split("\n").filter((line) => !comment.test(line));
  used.isOpaque = plugin.isPlugin && !isShell && code.some((line) => locatesItself(line) || readsRoot(line));
  // Very long lines are data, or a bundle.
  const lines = code.filter((line) => line.length <= 2000);
  for (const add of [isShell ? addFromShell : addFromCode, addFromLiterals])
    add({ ...plugin, path, firstLine, lines }, used);
  return used;
}
