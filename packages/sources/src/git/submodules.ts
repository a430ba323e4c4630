import { decode, type Submodule } from "@palm/core/internal";

/** The submodules that `.gitmodules` gives an address. `commits` is by path, and `parent` the repository's own URL. */
export function submodulesIn(
  gitmodules: Uint8Array,
  commits: ReadonlyMap<string, string>,
  parent: string,
): Submodule[] {
  return decode(gitmodules)
    .split(/^[ \t]*\[submodule /m)
    .flatMap((section) => {
      const [path = "", url] = ["path", "url"].map((key) =>
        new RegExp(`^[ \\t]*${key}[ \\t]*=[ \\t]*"?([^"\\r\\n]*)`, "im").exec(section)?.[1]?.trim(),
      );
      const commit = commits.get(path);
      // The address goes into a command for the user, where it must not pass for an option.
      return commit && url && !url.startsWith("-") ? [{ path, url: absolute(url, parent), commit }] : [];
    });
}

/** git reads `../tools.git` from the parent's URL, as if that were a folder. */
function absolute(url: string, parent: string): string {
  if (url.startsWith("./")) return `${parent.replace(/\/$/, "")}/${url.slice(2)}`;
  if (!url.startsWith("../")) return url;
  const above = parent.replace(/(?<![^/:])[^/:]+\/?$/, "");
  return url.startsWith("../../") ? absolute(url.slice(3), above) : above + url.slice(3);
}
