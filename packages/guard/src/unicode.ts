import { lineAt, withoutBom } from "@palm/core/internal";

/** A character that a reviewer would not see, and where it is. */
export interface HiddenCharacter {
  /** `bidirectional` and `tag` characters can make a model read other text than a person does. */
  type: "bidirectional" | "tag" | "invisible";
  /** Such as `U+202E`. */
  codePoint: string;
  line: number;
}

const HIDDEN: Record<HiddenCharacter["type"], RegExp> = {
  bidirectional: /[\u202A-\u202E\u2066-\u2069]/,
  tag: /[\u{E0000}-\u{E007F}]/u,
  // Joiners and variation selectors are left alone: emoji and several scripts need them.
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the escape character is one of those sought
  invisible: /[\u001B\u200B\u2060-\u2064\uFEFF]/,
};

/** Nearly every file has none. These ranges hold them all, and rule out a text in Latin-1 without a pass over it. */
export function mayHide(text: string): boolean {
  return text.includes("\u001B") || /[\u200B\u202A-\u202E\u2060-\u2069\uFEFF\uDB40]/.test(text);
}

// The flags of England, Scotland and Wales are the only emoji that are spelt with tag characters.
const FLAGS = ["gbeng", "gbsct", "gbwls"].map((region) => {
  const tags = [...region].map((letter) => 0xe0000 + letter.charCodeAt(0));
  return String.fromCodePoint(0x1f3f4, ...tags, 0xe007f);
});

/** The first hidden character of each type. */
export function findHiddenCharacters(source: string): HiddenCharacter[] {
  if (!mayHide(source)) return [];
  const text = FLAGS.reduce((rest, flag) => rest.replaceAll(flag, ""), withoutBom(source));
  return (["bidirectional", "tag", "invisible"] as const).flatMap((type) => {
    const match = HIDDEN[type].exec(text);
    if (!match) return [];
    const hex = match[0].codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return [{ type, codePoint: `U+${hex}`, line: lineAt(text, match.index) }];
  });
}
