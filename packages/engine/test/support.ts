import { PalmError } from "@palm/engine";
import { withKit } from "../../../apps/cli/test/support/world";

/** A throwaway machine whose source `acme/kit` has these files, with a context for the engine. */
export function embed(files, targets = "claude") {
  const world = withKit(files, targets);
  return { ...world, context: { cwd: world.project.path, home: world.home.path, env: world.env } };
}

export const failure = (promise) =>
  promise.then(
    () => "no error",
    (error) => (error instanceof PalmError ? error.code : error),
  );
