import type { Container, Json, Output } from "@palm/core/internal";
import { choosePlace, fillName, type RenderSetting } from "./places";
import { fileOutput } from "./rendered";
import type { Places, Target } from "./target";

/**
 * A file or some entries that palm writes beside an entity, so that a restriction holds in a harness that has no key
 * for it. It is palm's own text, and so needs no consent.
 * @beta
 */
export interface Companion<Subject = never> {
  places: Places;
  /** Without one it is a file, whose text is the one entry's value. */
  container?: Container;
  write(subject: Subject): { key?: string; value: Json }[];
  /** Whether palm writes this key for the entity `name`. Without it, the key is that name. */
  isOwnKey?(key: string, name: string): boolean;
  /** Whether palm could have written this for the entity `name`. A lock is untrusted, so `check` asks. */
  isOwnValue(value: Json, name: string): boolean;
}

export function companionOutputs<Subject>(
  target: Target,
  companions: readonly Companion<Subject>[] | undefined,
  subject: Subject,
  setting: RenderSetting,
): Output[] {
  return (companions ?? []).flatMap(({ places, container, write }) => {
    const place = choosePlace(target, places[setting.scope], setting);
    if (!place) return [];
    const path = fillName(place.path, setting.name);
    return write(subject).map(
      (entry): Output =>
        container ? { type: "fragment", path, container, ...entry } : fileOutput(path, String(entry.value)),
    );
  });
}
