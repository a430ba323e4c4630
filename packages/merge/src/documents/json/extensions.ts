import { type JsonExtension, withoutBom } from "@palm/core/internal";
import { visit } from "jsonc-parser";

/** The lines on which a valid JSONC text goes beyond strict JSON. @beta */
export function jsonExtensionsIn(text: string): Record<JsonExtension, number[]> {
  const comments: number[] = [];
  const trailingCommas = new Set<number>();
  let separatorLine = 0;
  visit(withoutBom(text), {
    onComment: (_offset, _length, line) => comments.push(line + 1),
    onSeparator: (_character, _offset, _length, line) => {
      separatorLine = line + 1;
    },
    // The text parses once trailing commas are allowed, so each error follows one.
    onError: () => trailingCommas.add(separatorLine),
  });
  return { comment: comments, "trailing comma": [...trailingCommas] };
}
