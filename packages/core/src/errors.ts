import { hunksIn } from "./merge-markers";
import type { NextCommand } from "./next-command";
import { lineAt } from "./text";

/** What went wrong. The command line's manual lists the causes of each. */
export type ErrorCode =
  | "E_NOT_FOUND"
  | "E_AMBIGUOUS"
  | "E_CONFLICT"
  | "E_SOURCE"
  | "E_NETWORK"
  | "E_PARSE"
  | "E_IO"
  | "E_LIMIT"
  | "E_UNSAFE"
  | "E_SECRET"
  | "E_POLICY"
  | "E_UNTRUSTED_EXEC"
  | "E_NON_INTERACTIVE"
  | "E_CHECK"
  | "E_INTERNAL"
  | "E_USAGE"
  | "E_CANCELLED";

/** Another way on than the `hint`. */
export interface Alternative {
  /** What it does. */
  message: string;
  /** The command, ready to paste. */
  hint: string;
}

/** A failure that a user can cause and fix. Any other error is a bug in palm. */
export class PalmError extends Error {
  override readonly name = "PalmError";
  readonly code: ErrorCode;
  /** The command to run next, ready to paste. */
  readonly hint: string | undefined;
  /**
   * The commands to run next, as data. The engine spells them into `hint`.
   * @beta
   */
  readonly next: readonly NextCommand[];
  /** Other ways on. Where `hint` keeps the user's work, the last of these replaces it. */
  readonly alternatives: readonly Alternative[];

  constructor(
    code: ErrorCode,
    message: string,
    options: {
      hint?: string;
      next?: NextCommand | readonly NextCommand[];
      alternatives?: readonly Alternative[];
      cause?: unknown;
    } = {},
  ) {
    super(message, { cause: options.cause });
    this.code = code;
    this.hint = options.hint;
    this.next = [options.next ?? []].flat();
    this.alternatives = options.alternatives ?? [];
  }

  /** The same error with a next command, for a caller that knows which command the user ran. */
  withHint(hint: string): PalmError {
    return new PalmError(this.code, this.message, { ...this, hint, cause: this.cause });
  }
}

/** A run that stopped before its first write. After a recovery, which has written, `say` words it again. @beta */
export class Stopped extends PalmError {
  constructor(
    code: ErrorCode,
    readonly say: (wasWritten: string) => string,
    options?: ConstructorParameters<typeof PalmError>[2],
  ) {
    super(code, say("was written"), options);
  }
}

/** This machine lacks what a run needs in order to write, such as git or a writable home. A run with nothing to do goes without. */
export class Unavailable extends PalmError {
  constructor(
    readonly what: "git" | "home",
    { code, message, cause }: Pick<PalmError, "code" | "message" | "cause">,
  ) {
    super(code, message, { cause });
  }
}

/** `guarded` for a write to palm's own folder in the home. */
export function writingHome<T>(path: string, work: () => T): T {
  const result = attempt(() => guarded("write", path, work));
  if (result instanceof PalmError) throw result.code === "E_IO" ? new Unavailable("home", result) : result;
  return result;
}

/** The option of an error whose next step is to read a command's help. */
export function helpFor(run: string): { next: NextCommand } {
  return { next: { run, help: true } };
}

/** Where something is wrong. `word` stands in for a line that was lost in parsing. */
export interface FilePosition {
  path: string;
  line?: number;
  word?: string;
}

/** An error about one file. Its message names the spot too, for people. */
export class FileError extends PalmError {
  constructor(
    code: ErrorCode,
    message: string,
    readonly position: FilePosition,
  ) {
    super(code, message);
  }
}

export function loneCrMessage(path: string): string {
  return `${path} has lines that end in CR alone. Save it with LF or CRLF line ends.`;
}

/** A parser names the symptom. Where the text shows a cause that an editor hides or that git left, the error names that. */
export function malformed(path: string, text: string, offset: number, reason: string): FileError {
  if (/\r./.test(text) && !text.includes("\n"))
    return new FileError("E_PARSE", loneCrMessage(path), { path });
  const near = lineAt(text, offset);
  const [hunk] = hunksIn(text);
  const blank = text
    .split("\n")
    .findIndex((row, index) => Math.abs(index + 1 - near) <= 1 && STRAY_SPACE.test(row));
  const [line, cause] = hunk
    ? [hunk.line, "git left a merge conflict here. Resolve it"]
    : blank === -1
      ? [near, reason]
      : [blank + 1, "a no-break space stands where a plain space belongs"];
  return new FileError("E_PARSE", `${path}:${line}: ${cause}.`, { path, line });
}

/** A no-break space in an indent or beside a key's colon or equals sign, as comes with text from a web page. */
const STRAY_SPACE = /^[ \t-]*\u00A0|[:=]\u00A0|\u00A0[:=]/;

/** Runs `work` and returns its coded error instead of throwing it, so that one bad file hides no other. */
export function attempt<T>(work: () => T): T | PalmError {
  try {
    return work();
  } catch (error) {
    if (error instanceof PalmError) return error;
    throw error;
  }
}

/** The code of an operating system error, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  if (error instanceof PalmError || !(error instanceof Error) || !("code" in error)) return undefined;
  return typeof error.code === "string" && /^E[A-Z]+$/.test(error.code) ? error.code : undefined;
}

const REASONS: Record<string, string> = {
  EACCES: "permission was denied",
  EPERM: "the operation is not permitted",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file is larger than the system allows",
  EBUSY: "it is mounted here, or another program holds it",
  EISDIR: "it is a folder",
  ENOTDIR: "a file stands where a folder should be",
  EEXIST: "a file is in the way",
  ENAMETOOLONG: "the name is too long",
};

/** Runs file operations on `path`, and turns a failure of the system into `E_IO`. */
export function guarded<T>(verb: "read" | "write", path: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    const code = systemCode(cause);
    if (code === undefined) throw cause;
    throw new PalmError("E_IO", `Could not ${verb} ${path}: ${REASONS[code] ?? code}.`, { cause });
  }
}

export function interrupted(): PalmError {
  return new Stopped("E_CANCELLED", (wasWritten) => `Interrupted. Nothing ${wasWritten}.`);
}

/** Gives undefined in place of a coded error, where whoever needs the result reports that. */
export function quietly<T>(work: () => T): T | undefined {
  const result = attempt(work);
  return result instanceof PalmError ? undefined : result;
}

/** `attempt` for work that is under way. With `codes`, any other error is thrown as usual. */
export function settled<T>(work: Promise<T>, codes?: readonly ErrorCode[]): Promise<T | PalmError> {
  return work.catch((error: unknown) => {
    if (error instanceof PalmError && (codes?.includes(error.code) ?? error.code !== "E_CANCELLED"))
      return error;
    throw error;
  });
}
