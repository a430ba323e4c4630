import { decode, hunksIn, isBinary, joinPath, mainFileOf, PalmError, parentOf } from "@palm/core/internal";
import { stoppedMerge } from "@palm/sources/internal";
import { handlerOf } from "@palm/targets";
import { AGAIN } from "../hints";
import { conflictLine } from "../scope/conflicts";
import type { Member } from "./examine";
import type { Job } from "./job";

/**
 * The error for an entity of a folder source that holds a merge conflict, which a render would copy to every target. A
 * skill's other files may be samples, so there markers count only while git has the file as unmerged.
 */
export async function conflictInSource(
  { workspace: { scope }, source: { name, origin } }: Job,
  { entity, assets = [] }: Member,
): Promise<PalmError | undefined> {
  if (origin.type !== "folder") return undefined;
  const main = mainFileOf(entity);
  const own = handlerOf(entity)
    .files(entity)
    .map((file) => ({ ...file, path: joinPath(parentOf(main), file.path) }));
  const marked = [...own, ...assets].flatMap(({ path, bytes }) => {
    const text = isBinary(bytes) ? "" : decode(bytes);
    return hunksIn(text)
      .slice(0, 1)
      .map(({ line }) => ({ path, line, text }));
  });
  if (marked.length === 0) return undefined;
  const { unmerged } = await stoppedMerge(origin.folder, scope.context);
  const [place] = marked.flatMap(({ path, text, line: first }) => {
    const line = unmerged.includes(path) ? first : path === main ? conflictLine(text) : undefined;
    return line === undefined ? [] : `${joinPath(name.replace(/^\.\//, ""), path)}:${line}`;
  });
  return place === undefined
    ? undefined
    : new PalmError("E_CONFLICT", `There is a merge conflict at ${place}. Resolve it by hand.`, {
        next: AGAIN,
      });
}
