import * as z from "zod";
import { manifestSchema } from "./schema";

/** The JSON Schema of `palm.yaml`, for these target ids. */
export function manifestJsonSchema(targetIds: readonly string[]): object {
  const schema = z.toJSONSchema(manifestSchema(targetIds), {
    target: "draft-7",
    io: "input",
    // palm reads every scalar as text, so `ref: 1.10` and `PORT: 80` are right as they stand.
    override({ jsonSchema }) {
      if (jsonSchema.type === "string" && !jsonSchema.enum)
        Object.assign(jsonSchema, { type: ["string", "number", "boolean"] });
    },
  });
  return { ...schema, title: "palm.yaml" };
}
