import { deepEqual, ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  type Container,
  fromPointer,
  isAsset,
  isObject,
  type Json,
  label,
  type NoteCode,
  own,
  readMarkdown,
  toPointer,
} from "@palm/core/internal";
import type { Report } from "@palm/engine";
import { type LockEntry, type LockedOutput, readLock } from "@palm/lock";
import { openShared, parseDocument } from "@palm/merge";
import { definitionOf, locationsOf, readServerFields, type ServerFields, type Target } from "@palm/targets";
import type { Sandbox } from "./sandbox";

/** One output, as it stands on disk. */
export interface InstalledOutput {
  /** As `kind:name`. */
  entity: string;
  /** As the lock spells it. */
  path: string;
  file: string;
  /** The text of the whole file. */
  text: string;
  /** For an entry of a shared file. */
  fragment?: { container: Container; value: Json };
}

/** What the last install wrote in the adapter's places; for one entity if given. */
export function writtenIn(sandbox: Sandbox, entity?: string): InstalledOutput[] {
  const file = join(sandbox.base, "palm.lock.yaml");
  return readLock(readFileSync(file, "utf8"), file)
    .entries.filter((entry) => entity === undefined || label(entry) === entity)
    .flatMap((entry) =>
      entry.outputs.filter(({ path }) => !isAsset(path)).map((output) => readOutput(sandbox, entry, output)),
    );
}

function readOutput(sandbox: Sandbox, entry: LockEntry, output: LockedOutput): InstalledOutput {
  const file = fileOf(sandbox, output.path);
  const written = { entity: label(entry), path: output.path, file, text: readFileSync(file, "utf8") };
  if (output.type === "file" || entry.kind === "plugin") return written;
  const location = locationsOf({ ...entry, kind: entry.kind }, [sandbox.target], sandbox.scope).find(
    (one) =>
      one.path === output.path &&
      one.type === "fragment" &&
      output.at.startsWith(toPointer(one.container.at)),
  );
  ok(location?.type === "fragment", `${output.path} is not one of the adapter's shared files`);
  const container = { ...location.container, at: fromPointer(output.at) };
  const found = openShared(written.text, container.format, file).find({ container, id: output.id });
  ok(found, `${output.path} lacks the entry for ${written.entity}`);
  return { ...written, fragment: { container, value: found.value } };
}

/** No variable is set here, so each home must be where its `default` says. */
function fileOf({ target, home, project }: Sandbox, path: string): string {
  const [, token, rest = ""] = /^<([^>]+)>(.*)/.exec(path) ?? [];
  if (token === undefined) return join(project, path);
  return join(home, own(target.homes, token)?.default ?? (token === "palm" ? ".palm" : ""), rest);
}

export function hasNote({ target }: Sandbox, { notes }: Report, entity: string, code: NoteCode): boolean {
  return notes.some((note) => note.entity === entity && note.target === target.id && note.code === code);
}

/** An entity's outputs, which must parse. It may have none only if a note says so. */
export function writtenOrSkipped(sandbox: Sandbox, report: Report, entity: string): InstalledOutput[] {
  const written = writtenIn(sandbox, entity);
  ok(
    written.length > 0 || hasNote(sandbox, report, entity, "skipped-target"),
    `${entity} was neither written nor skipped with a note`,
  );
  written.forEach(assertParses);
  return written;
}

/** The ending of a file's name decides, since that is what the harness goes by. */
function assertParses({ file, text, fragment }: InstalledOutput): void {
  if (/\.jsonc?$/.test(file)) JSON.parse(text);
  else if (file.endsWith(".toml")) parseDocument(text, { format: "toml", file });
  else if (/\.ya?ml$/.test(file)) parseDocument(text, { format: "yaml", file });
  else if (file.endsWith(".md") && !fragment) {
    const flaws = readMarkdown(text, file).flaws.filter((flaw) => flaw !== "no-frontmatter");
    deepEqual(flaws, [], `${file} has faulty frontmatter`);
  }
}

/** A written server in the neutral form, with its references as `${NAME}`. */
export function serverIn(target: Target, { fragment, path }: InstalledOutput): ServerFields {
  const definition = definitionOf(fragment?.value ?? null, [target]);
  ok(isObject(definition), `the entry in ${path} is no server`);
  return readServerFields(definition);
}
