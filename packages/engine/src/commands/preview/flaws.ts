import { type Entity, lineAt, parentOf, resolvePath, type SourceFiles, uniqueBy } from "@palm/core/internal";
import { findSecrets } from "@palm/guard";
import { isConfig } from "@palm/targets";
import { mainFileOf, type PreviewFinding, type TextOf } from "./findings";

interface FlawSubject {
  /** As `kind:name`. */
  entity: string;
  /** The folder of its plugin. */
  root: string;
  files: SourceFiles;
}

const LINK = /\]\((?![a-z]+:|[/#~])(?<path>[\w./-]{1,200}\.\w{1,8})[)#]/g;
const ROOTED =
  /\$\{?\w{0,20}_(?<variable>PLUGIN_ROOT|SKILL_DIR)\}?"?\/(?<path>[\w./-]{1,200}\.\w{1,8})(?![\w/*{<$-])/g;
const CODE = /```[^`]*(?:`(?!``)[^`]*)*(?:```|$)|`[^`\n]*`/g;

/** What is wrong with a source for every harness, though an install passes over it or mends it. */
export function flawsIn(entity: Entity, subject: FlawSubject, textOf: TextOf): PreviewFinding[] {
  const path = mainFileOf(entity);
  const text = textOf(path);
  if (isConfig(entity)) {
    // Several servers share a file, so a secret is reported for the file.
    return findSecrets(text).map(({ line }) => ({
      type: "rejected",
      targets: [],
      path,
      line,
      message: "The file holds a secret, which palm replaces with a reference.",
      fix: "Revoke the secret, and write ${NAME} in its place.",
    }));
  }
  // A link in code is an example.
  const prose = text.replace(CODE, (code) => " ".repeat(code.length));
  const mentions = [...prose.matchAll(LINK), ...text.matchAll(ROOTED)];
  return uniqueBy(mentions, ({ groups }) => groups?.path ?? "").flatMap(({ groups = {}, index }) => {
    const named = resolvePath(
      groups.variable === "PLUGIN_ROOT" ? subject.root : parentOf(path),
      groups.path ?? "",
    );
    if (named === undefined || subject.files.find(named).type !== "missing") return [];
    return {
      entity: subject.entity,
      targets: [],
      path,
      type: "unresolved",
      line: lineAt(text, index),
      message: `It names ${groups.path}, which is not in the source.`,
      fix: "Commit the file, or correct its path.",
    };
  });
}
