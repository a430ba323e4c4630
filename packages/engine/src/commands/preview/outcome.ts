import type { Examined } from "@palm/consent";
import { attempt, canonicalJson, type Output, PalmError } from "@palm/core/internal";
import { parseDocument } from "@palm/merge";
import { definitionsIn, handlerOf, isConfig } from "@palm/targets";
import type { Built } from "../../render/render-entry";
import { typeOf } from "./findings";

/** What a target makes of an entity. `lossy` means that it gets the entity, and something of it is lost. */
export type Outcome = "unchanged" | "converted" | "lossy" | "skipped";

export function outcomeOf(
  found: Examined | PalmError,
  built: Built | undefined,
  textOf: (path: string) => string,
): Outcome {
  const { outputs = [], notes = [] } = built ?? {};
  if (found instanceof PalmError || outputs.length === 0) return "skipped";
  if (notes.some((note) => typeOf(note) === "loss")) return "lossy";
  return isUnchanged(found, built as Built, textOf) ? "unchanged" : "converted";
}

function isUnchanged(
  { entity, assets }: Examined,
  { outputs = [], entry }: Built,
  textOf: (path: string) => string,
): boolean {
  if (assets) return false;
  if ("variants" in entity) return entity.variants.some(({ format }) => entry.targets.includes(format));
  if (isConfig(entity)) {
    const config = attempt(() => parseDocument(textOf(entity.path), { format: "jsonc", file: entity.path }));
    const written =
      config instanceof PalmError
        ? []
        : definitionsIn(config).map(([, definition]) => canonicalJson(definition));
    return outputs.every(
      (output) => output.type === "fragment" && written.includes(canonicalJson(output.value)),
    );
  }
  const originals =
    "isCommand" in entity && entity.isCommand
      ? []
      : handlerOf(entity)
          .files(entity)
          .map(({ bytes }) => bytes);
  const isOriginal = (output: Output): boolean =>
    output.type === "file" &&
    originals.some((bytes) => bytes === output.bytes || Buffer.compare(bytes, output.bytes) === 0);
  // A file may also have to be listed in a config.
  return (
    outputs.some(isOriginal) && outputs.every((output) => output.type === "fragment" || isOriginal(output))
  );
}
