import { isLicence, type SourceFiles } from "@palm/core/internal";

// A repository can be an application with a SKILL.md on top, which tells the model how to use it.

const BUILD_FILE =
  /^(?:package\.json|deno\.json|pyproject\.toml|setup\.py|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(?:\.kts)?|Gemfile|composer\.json|CMakeLists\.txt|Package\.swift|mix\.exs)$/;
const CODE_FOLDER = /^(?:src|lib|apps?|packages|crates|cmd|internal|Sources)$/;
const MANY_FILES = 200;

const BUILDS_ITSELF =
  /\b(?:(?:npm|pnpm|yarn|bun) (?:install|ci|i)(?= *(?:$|&&|`|#))|pip3? install (?:-e )?\.(?!\w)|uv sync|cargo (?:run|build)|go (?:run|build) \.)/m;

/** Whether the skill at a repository's root is the lesser part of it. `text` is its `SKILL.md`. */
export function isApplication(source: SourceFiles, text: string): boolean {
  const names = source.names("");
  const hasCode = names.some((name) => CODE_FOLDER.test(name)) || source.tree.files.size > MANY_FILES;
  // A skill that has the model build its folder needs all of it.
  return (
    !source.tree.partOf && hasCode && names.some((name) => BUILD_FILE.test(name)) && !BUILDS_ITSELF.test(text)
  );
}

/** What at an application's root is the skill's, cited or not. */
export function isSkillsOwn(path: string): boolean {
  return (
    /^(?:SKILL\.md$|references?(?:\/|$)|agents(?:$|\/openai\.yaml$))/.test(path) ||
    (!path.includes("/") && isLicence(path))
  );
}

/** What an application's scripts need to run, though none of them names it. */
export function dependencyFiles(source: SourceFiles): string[] {
  return source
    .names("")
    .filter((name) => BUILD_FILE.test(name) || /^(?:requirements\.txt|tsconfig\.json)$/.test(name));
}
