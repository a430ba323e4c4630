// A separate entry point, so that the rest of this package also bundles for a browser.
import { hash } from "node:crypto";
import { canonicalJson } from "./json";
import { isBinary } from "./text";

/** `sha256:` and the digest in hex. */
export function sha256(content: Uint8Array | string): string {
  return `sha256:${hash("sha256", content)}`;
}

/** A hash of plain data that does not depend on the order of keys. */
export function hashValue(value: unknown): string {
  return sha256(canonicalJson(value));
}

/** A hash that is the same for a text file whether git checked it out with LF or CRLF. */
export function hashText(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (!buffer.includes("\r\n") || isBinary(buffer)) return sha256(buffer);
  // Latin-1 maps every byte to itself, so text in any encoding survives.
  return sha256(Buffer.from(buffer.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));
}

/** A short file name that stands for a longer key. */
export function shortKey(key: string): string {
  return hash("sha256", key).slice(0, 16);
}
