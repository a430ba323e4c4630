import { memoryTree, openFiles } from "@palm/core/internal";
import { discover } from "@palm/discover/internal";

export const json = (value) => JSON.stringify(value);

/** A skill's or an agent's text, with just the frontmatter that both need. */
export const named = (name, body = `Do ${name}.\n`) =>
  `---\nname: ${name}\ndescription: About ${name}\n---\n${body}`;

/** A command's or a rule's text. */
export const TEXT = "---\ndescription: Some text\n---\nDo it.\n";

/** Skills at these folders, each named for its folder and different from the others. */
export const skills = (...folders) =>
  Object.fromEntries(folders.map((at) => [`${at}/SKILL.md`, named(at.split("/").at(-1), `From ${at}.\n`)]));

export const CLAUDE = ".claude-plugin/marketplace.json";
export const market = (plugins, more) => json({ name: "kit", plugins, ...more });

const labels = (offers) => offers.map(({ kind, name }) => `${kind}:${name}`).sort();

/** The catalog of the source `kit`. `entities` and each plugin's members are what it lists, as sorted `kind:name`. */
export async function catalogOf(files, options) {
  const catalog = await discover(await openFiles(memoryTree(files)), { name: "kit", ...options });
  const listed = catalog.offers.filter(({ isUnlisted }) => !isUnlisted);
  const plugins = listed.filter(({ kind }) => kind === "plugin");
  return {
    ...catalog,
    entities: labels(listed.filter(({ kind }) => kind !== "plugin")),
    plugins: Object.fromEntries(plugins.map(({ name, members = [] }) => [name, labels(members)])),
  };
}
