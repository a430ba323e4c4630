import { manifestJsonSchema } from "@palm/manifest";
import { TARGETS } from "@palm/targets";
import type { Context } from "../context";

/** The JSON Schema of `palm.yaml`, for editors. */
export function schema({ adapters = TARGETS }: Pick<Context, "adapters"> = {}): object {
  return manifestJsonSchema(adapters.map(({ id }) => id));
}
