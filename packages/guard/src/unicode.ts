import { lineAt, withoutBom } from "@palm/core/internal";

/** A character that a reviewer would not see, and where it is. */
export interface HiddenCharacter {
  /** `bidirectional` and `tag` characters can make a model read other text than a person does. */
  type: "bidirectional" | "tag" | "invisible";
  /** Such as `U+202E`. */
  codePoint: string;
  line: number;
}

const BIDIRECTIONAL = String.raw`\u202A-\u202E\u2066-\u2069`;
// Joiners and variation selectors are left alone: emoji and several scripts need them.
const INVISIBLE = String.raw`\u200B\u2060-\u2064\uFEFF`;
const ESCAPE = "\u001B";

const HIDDEN: Record<HiddenCharacter["type"], RegExp> = {
  bidirectional: new RegExp(`[${BIDIRECTIONAL}]`),
  tag: /[\u{E0000}-\u{E007F}]/u,
  invisible: new RegExp(`[${ESCAPE}${INVISIBLE}]`),
};

// U+DB40 starts each tag character. Without the escape, this rules out a text in Latin-1 with no pass over it.
const ANY_PAST_LATIN_1 = new RegExp(String.raw`[${BIDIRECTIONAL}${INVISIBLE}\uDB40]`);

// The flags of England, Scotland and Wales are the only emoji that are spelt with tag characters.
const FLAGS = ["gbeng", "gbsct", "gbwls"].map((region) => {
  const tags = [...region].map((letter) => 0xe0000 + letter.charCodeAt(0));
  return String.fromCodePoint(0x1f3f4, ...tags, 0xe007f);
});

/** The first hidden character of each type. */
export function findHiddenCharacters(source: string): HiddenCharacter[] {
  // A cheap first test, since nearly every file has no hidden character.
  if (!source.includes(ESCAPE) && !ANY_PAST_LATIN_1.test(source)) return [];
  const text = FLAGS.reduce((rest, flag) => rest.replaceAll(flag, ""), withoutBom(source));
  return (["bidirectional", "tag", "invisible"] as const).flatMap((type) => {
    const match = HIDDEN[type].exec(text);
    if (!match) return [];
    const hex = match[0].codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return [{ type, codePoint: `U+${hex}`, line: lineAt(text, match.index) }];
  });
}
