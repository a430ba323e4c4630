import { createWorld, skill } from "../../../../apps/cli/test/support/world";

export { agent, skill } from "../../../../apps/cli/test/support/world";

/** A skill whose lines are far enough apart to change one by one. */
export const steps = (name, ...lines) => skill(name, `${lines.join("\n\n")}\n`);

/** A throwaway machine with some sources, each given as its files, and a project with this `palm.yaml`. */
export function layered(manifest, sources) {
  const world = createWorld();
  if (manifest) world.project.write({ "palm.yaml": manifest });
  const context = {
    cwd: world.project.path,
    home: world.home.path,
    env: world.env,
    consent: async () => true,
  };
  const repos = Object.fromEntries(
    Object.entries(sources).map(([name, files]) => [name, world.source(name, files)]),
  );
  return { ...world, context, local: { ...context, local: true }, repos };
}

export const thrown = (promise) =>
  promise.then(
    () => ({ code: "no error" }),
    (error) => error,
  );

/** Replaces some text in a file. */
export function edit(folder, path, from, to) {
  const text = folder.read(path);
  if (!text.includes(from)) throw new Error(`${path} has no "${from}":\n${text}`);
  folder.write({ [path]: text.replace(from, to) });
}

export const problems = async (pending) =>
  (await pending).findings
    .filter(({ level }) => level !== "info")
    .map(({ code, message }) => `${code}: ${message}`);
