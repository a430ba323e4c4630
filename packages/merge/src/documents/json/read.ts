import { editInline } from "../inline/edit";
import { indentOfLine, replaceRoot } from "../lines";
import type { Reader } from "../types";
import { locateJson } from "./locate";
import { parseJson } from "./parse";
import { jsonDialect } from "./write";

export const readJson: Reader = (text, { file }) => {
  const value = parseJson(text, file);
  return {
    value,
    splice(change) {
      const root = value === undefined ? undefined : locateJson(text, change);
      if (change.kind === "remove") return replaceRoot(text, root, undefined);
      const dialect = jsonDialect(text, file, root);
      const indent = root ? indentOfLine(text, root.start) : "";
      if (change.kind === "replace") return replaceRoot(text, root, dialect.value(change.value, indent));
      return root ? replaceRoot(text, root, editInline(dialect, root, change, indent)) : text;
    },
  };
};
