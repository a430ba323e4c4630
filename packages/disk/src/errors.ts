import { systemCode, withIoError } from "@palm/core/internal";

const REASONS: Record<string, string> = {
  EACCES: "permission was denied",
  EPERM: "the operation is not permitted",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file is larger than the system allows",
  EISDIR: "it is a folder",
  ENOTDIR: "a file stands where a folder should be",
  EEXIST: "a file is in the way",
  ENAMETOOLONG: "the name is too long",
};

/** Runs file operations on `path`, and turns a failure of the system into `E_IO`. */
export function guarded<T>(verb: "read" | "write", path: string, work: () => T): T {
  return withIoError(work, (code) => `Could not ${verb} ${path}: ${REASONS[code] ?? code}.`);
}

/** Runs `work`, and gives undefined when it fails for one of the expected reasons. */
export function tolerating<T>(codes: readonly string[], work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (codes.includes(systemCode(error) ?? "")) return undefined;
    throw error;
  }
}

export const ABSENT = ["ENOENT", "ENOTDIR"];
