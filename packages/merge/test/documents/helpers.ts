import { editDocument, parseDocument } from "../../src/documents";

export const set = (path, value) => ({ op: "set", path, value });
export const append = (path, value) => ({ op: "append", path, value });
export const remove = (path) => ({ op: "remove", path });

export function documents(format, more = {}) {
  const options = { format, file: `config.${format}`, ...more };
  return {
    parse: (text) => parseDocument(text, options),
    edit: (text, ...edits) => editDocument(text, edits, options),
  };
}

/** The code and message of the error that `work` throws, or "no error". */
export function failure(work) {
  try {
    work();
    return "no error";
  } catch (error) {
    return `${error.code} ${error.message}`;
  }
}
