import type { Examined } from "@palm/consent";
import { isSameJson, type Json, type Output, PalmError, quietly } from "@palm/core/internal";
import { parseDocument } from "@palm/merge";
import { definitionsIn, handlerOf, isConfig } from "@palm/targets";
import type { Built } from "../../render/render-entry";
import { findingTypeOf, type TextOf } from "./findings";

/** What a target makes of an entity. `lossy` means that it gets the entity, and something of it is lost. */
export type Outcome = "unchanged" | "converted" | "lossy" | "skipped";

export function outcomeOf(found: Examined | PalmError, built: Built | undefined, textOf: TextOf): Outcome {
  if (found instanceof PalmError || !built?.outputs?.length) return "skipped";
  if (built.notes.some((note) => findingTypeOf(note) === "loss")) return "lossy";
  return isUnchanged(found, built, textOf) ? "unchanged" : "converted";
}

function isUnchanged({ entity, assets }: Examined, { outputs = [], entry }: Built, textOf: TextOf): boolean {
  if (assets) return false;
  if ("variants" in entity) return entity.variants.some(({ format }) => entry.targets.includes(format));
  if (isConfig(entity)) {
    const config = quietly(() => parseDocument(textOf(entity.path), { format: "jsonc", file: entity.path }));
    const isWritten = (value: Json): boolean =>
      definitionsIn(config).some(([, own]) => isSameJson(own, value));
    return outputs.every((output) => output.type === "fragment" && isWritten(output.value));
  }
  if ("isCommand" in entity && entity.isCommand) return false;
  const originals = handlerOf(entity).files(entity);
  const isOriginal = (output: Output): boolean =>
    output.type === "file" &&
    originals.some(({ bytes }) => bytes === output.bytes || Buffer.compare(bytes, output.bytes) === 0);
  // A file may also have to be listed in a config.
  return (
    outputs.some(isOriginal) && outputs.every((output) => output.type === "fragment" || isOriginal(output))
  );
}
