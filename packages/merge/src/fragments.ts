import { type Fragment, uniqueBy } from "@palm/core/internal";
import { identityOf } from "./entries";
import { openShared } from "./shared-file";

/**
 * The text of a shared file with these fragments of it put in, and every other byte kept. An entry of the same
 * name is replaced. For a file that does not exist yet, pass an empty text. Throws `E_PARSE` if it is malformed.
 */
export function putFragments(text: string, fragments: readonly Fragment[]): string {
  const [first] = fragments;
  const put = uniqueBy(fragments, (fragment) =>
    JSON.stringify([fragment.container.at, identityOf(fragment)]),
  );
  return first ? openShared(text, first.container.format, first.path).edit({ put, take: [] }).text : text;
}
