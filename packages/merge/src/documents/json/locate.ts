import { createScanner } from "jsonc-parser";
import type { InlineMember, InlineNode } from "../inline/edit";
import type { DocumentChange } from "../types";

/** Scans valid JSON once, and lists the members of only those containers that `change` reaches into. */
export function locateJson(text: string, change: DocumentChange): InlineNode {
  const scanner = createScanner(text, true);
  // A token is known by its first character: the library's kinds are a const enum, which cannot be imported.
  const token = () => text[scanner.getTokenOffset()];
  const next = () => {
    scanner.scan();
    return token();
  };

  const skipValue = () => {
    let depth = 0;
    for (let first = token(); first !== undefined; first = next()) {
      if (first === "{" || first === "[") depth++;
      else if (first === "}" || first === "]") depth--;
      if (depth === 0) return;
    }
  };

  const readValue = (within: DocumentChange | undefined): InlineNode => {
    const start = scanner.getTokenOffset();
    const opener = token();
    if (within?.kind !== "inside" || (opener !== "{" && opener !== "[")) {
      skipValue();
      return { start, end: scanner.getPosition() };
    }
    const members: InlineMember[] = [];
    for (let first = next(); first !== "}" && first !== "]"; first = next()) {
      if (first === ",") continue;
      const memberStart = scanner.getTokenOffset();
      const key = opener === "{" ? scanner.getTokenValue() : members.length;
      if (opener === "{") {
        next();
        next();
      }
      members.push({ key, start: memberStart, value: readValue(within.changes.get(key)) });
    }
    return { start, end: scanner.getPosition(), members };
  };

  next();
  return readValue(change);
}
