import { type Entity, lineAt, parentOf, resolvePath, type SourceFiles, uniqueBy } from "@palm/core/internal";
import { findSecrets } from "@palm/guard";
import { isConfig } from "@palm/targets";
import { mainFileOf, type PreviewFinding } from "./findings";

interface Subject {
  /** As `kind:name`. */
  entity: string;
  /** The folder of its plugin. */
  root: string;
  files: SourceFiles;
}

const LINK = /\]\((?![a-z]+:|[/#~])([\w./-]{1,200}\.\w{1,8})[)#]/g;
const ROOTED = /\$\{?\w{0,20}_(PLUGIN_ROOT|SKILL_DIR)\}?"?\/([\w./-]{1,200}\.\w{1,8})(?![\w/*{<$-])/g;
const CODE = /```[^`]*(?:`(?!``)[^`]*)*(?:```|$)|`[^`\n]*`/g;

/** What is wrong with a source for every harness, though an install passes over it or mends it. */
export function flawsIn(
  entity: Entity,
  subject: Subject,
  textOf: (path: string) => string,
): PreviewFinding[] {
  const path = mainFileOf(entity);
  const text = textOf(path);
  const about = { entity: subject.entity, targets: [], path };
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
  return missingFiles(text, parentOf(path), subject).map(({ written, offset }) => ({
    ...about,
    type: "unresolved",
    line: lineAt(text, offset),
    message: `It names ${written}, which is not in the source.`,
    fix: "Commit the file, or correct its path.",
  }));
}

function missingFiles(
  text: string,
  folder: string,
  { root, files }: Subject,
): { written: string; offset: number }[] {
  // A link in code is an example.
  const prose = text.replace(CODE, (code) => " ".repeat(code.length));
  const named = [
    ...[...prose.matchAll(LINK)].map(({ 1: written = "", index }) => ({
      written,
      offset: index,
      from: folder,
    })),
    ...[...text.matchAll(ROOTED)].map(({ 1: variable, 2: written = "", index }) => ({
      written,
      offset: index,
      from: variable === "SKILL_DIR" ? folder : root,
    })),
  ];
  return uniqueBy(named, ({ written }) => written).filter(({ written, from }) => {
    const path = resolvePath(from, written);
    return path !== undefined && files.find(path).type === "missing";
  });
}
