import { manifestJsonSchema } from "@palm/manifest";
import type { Context } from "../context";
import { adaptersOf } from "../scope/scope";

/** The JSON Schema of `palm.yaml`, for editors. */
export function schema(context: Pick<Context, "adapters"> = {}): object {
  return manifestJsonSchema(adaptersOf(context).map(({ id }) => id));
}
