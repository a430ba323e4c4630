import { markdown } from "./checks";
import { withKit } from "./world";

/** A Markdown file with these lines of frontmatter. */
export const page = (...head) => ["---", ...head, "---", "Do it.", ""].join("\n");

/** Installs one file per spelling, and gives the parsed outputs by spelling. */
export async function installSpellings(target, spellings, from, to) {
  const names = Object.keys(spellings);
  const files = names.map((name) => [from(name), spellings[name].replaceAll("NAME", name)]);
  const { project } = withKit(Object.fromEntries(files), target);
  await project.ok("install", "acme/kit", "--all");
  return names.map((name) => ({ spelling: name, ...markdown(project.read(to(name))) }));
}
