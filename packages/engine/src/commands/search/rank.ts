import uFuzzy from "@leeoniya/ufuzzy";
import { compareText, unique } from "@palm/core/internal";
import { stemmer } from "stemmer";
import type { FoundIn, SearchCandidate } from "./candidate";

const MAX_WORDS = 12;
const MAX_WORD_LENGTH = 64;
/** A word that a name has, or this many descriptions, is spelt right, and what is merely like it is noise. */
const SPELT_RIGHT_FROM = 3;
/** A match in a description, beside the same in a name. */
const DESCRIPTION_WEIGHT = 0.4;

/** Words of a question. Some are rare in descriptions, and would outweigh its subject. */
const FILLERS = new Set("a an and do for help how i in me my of on or the to with".split(" "));

const PLACE_WEIGHTS: Record<FoundIn, number> = {
  catalog: 2,
  public: 1,
  cache: 1,
  "skills-index": 0.7,
  "mcp-registry": 0.7,
};

// Without `compare`, each matcher would load the locale's collation, which only its sorting uses.
const matcher = (options: uFuzzy.Options): uFuzzy =>
  new uFuzzy({ compare: compareText, toLower: (text) => text.toLowerCase(), ...options });

const WHOLE = matcher({ interLft: 2, interRgt: 2 });
const START = matcher({ interLft: 2 });
const ANYWHERE = matcher({});
const TYPO = matcher({ interLft: 2, intraMode: 1, intraSlice: [0, Number.POSITIVE_INFINITY] });

type Reading = [matcher: uFuzzy, needle: string, weight: number];

/** The words of a query. `c++` and `c#` keep their ends. */
export function wordsOf(query: string): string[] {
  const words = query.toLowerCase().match(/[\p{L}\p{M}\p{N}]+[+#]*/gu) ?? [];
  const telling = words.filter((word) => !FILLERS.has(word));
  return unique((telling.length > 0 ? telling : words).map((word) => word.slice(0, MAX_WORD_LENGTH))).slice(
    0,
    MAX_WORDS,
  );
}

/** The ways in which a text can have a word, the best first. In quotes, a needle is taken as it is. */
function readingsOf(word: string): Reading[] {
  if (/[+#]$/.test(word)) return [[START, `"${word}"`, 1]];
  // The matcher knows the ends of words only in ASCII, and many scripts mark none.
  if (/\P{ASCII}/u.test(word)) return [[ANYWHERE, `"${word}"`, 1]];
  if (word.length < 3) return [[WHOLE, word, 1]];
  const stem = stemmer(word);
  const readings: (Reading | false)[] = [
    [WHOLE, word, 1],
    [START, word, word.length > 3 ? 0.9 : 0.4],
    stem !== word && stem.length > 3 && [START, stem, 0.6],
    word.length > 3 && [ANYWHERE, word, 0.3],
  ];
  return readings.filter((reading) => reading !== false);
}

/** For each text that has the word, by its position: the weight of the best reading. */
function matches(texts: string[], readings: readonly Reading[]): Map<number, number> {
  const weights = new Map<number, number>();
  for (const [one, needle, weight] of readings.toReversed())
    for (const at of one.filter(texts, needle) ?? []) weights.set(at, weight);
  return weights;
}

interface WordMatches {
  length: number;
  /** Higher for a word that few candidates have. */
  rarity: number;
  inName: Map<number, number>;
  inDescription: Map<number, number>;
}

function matchWord(word: string, names: string[], descriptions: string[]): WordMatches {
  const read = (readings: readonly Reading[]) => {
    const [inName, inDescription] = [matches(names, readings), matches(descriptions, readings)];
    return { inName, inDescription, count: new Set([...inName.keys(), ...inDescription.keys()]).size };
  };
  const asTyped = read(readingsOf(word));
  const mayBeTypo =
    asTyped.inName.size === 0 && asTyped.count < SPELT_RIGHT_FROM && /^[a-z\d]{4,}$/.test(word);
  const { count, ...found } = mayBeTypo ? read([...readingsOf(word), [TYPO, word, 0.25]]) : asTyped;
  return { ...found, length: word.length, rarity: Math.log(2 + names.length / Math.max(count, 1)) };
}

const sum = (numbers: readonly number[]): number => numbers.reduce((total, one) => total + one, 0);

/** Zero unless it has at least half of the query, where a rare word counts for more. */
function relevance(words: readonly WordMatches[], at: number, name: string): number {
  const had = words.filter(({ inName, inDescription }) => inName.has(at) || inDescription.has(at));
  const whole = sum(words.map(({ rarity }) => rarity));
  const share = sum(had.map(({ rarity }) => rarity)) / whole;
  if (share < 0.5) return 0;
  const strengths = had.map(({ rarity, inName, inDescription }) => {
    const [named, described] = [inName.get(at) ?? 0, DESCRIPTION_WEIGHT * (inDescription.get(at) ?? 0)];
    return rarity * (Math.max(named, described) + Math.min(named, described) / 4);
  });
  // `terraform` is more about Terraform than `terraform-azure-planning` is.
  const inName = sum(had.map((word) => (word.inName.has(at) ? word.length : 0)));
  const fit = Math.min(1, inName / (name.replace(/[\s\p{P}]/gu, "").length || 1));
  return (sum(strengths) / whole) * share ** 2 * (1 + fit);
}

function weightOf({ foundIn, problem, deprecated, installs = 0 }: SearchCandidate): number {
  const popularity = 1 + Math.min(Math.log10(1 + installs), 6) / 20;
  return PLACE_WEIGHTS[foundIn] * popularity * (problem || deprecated ? 0.5 : 1);
}

/** The candidates that fit the words, the best first. Equal ones keep their order. */
export function rank<T extends SearchCandidate>(candidates: readonly T[], words: readonly string[]): T[] {
  const names = candidates.map(({ name, title = name }) => title);
  const descriptions = candidates.map(({ name, title, description = "" }) =>
    // Every other name in the registry starts so, which says nothing of GitHub.
    title === undefined ? description : `${description} ${name.replace(/^io\.github\./, "")}`,
  );
  const found = words.map((word) => matchWord(word, names, descriptions));
  const matching = new Set(
    found.flatMap(({ inName, inDescription }) => [...inName.keys(), ...inDescription.keys()]),
  );
  return candidates
    .flatMap((candidate, at) => {
      const score = matching.has(at) ? relevance(found, at, names[at] ?? "") * weightOf(candidate) : 0;
      // The skills index also matches by text that it does not send, so its hits stay, at the end.
      return score > 0 || candidate.foundIn === "skills-index" ? { candidate, score } : [];
    })
    .sort((a, b) => b.score - a.score)
    .map(({ candidate }) => candidate);
}
