export { inspectFile, inspectValue } from "./inspect";
export {
  createReferences,
  headerParts,
  isMarked,
  referenceSecrets,
  secretsAmong,
  withoutMarked,
} from "./references";
export { findSecrets, replaceTokens } from "./secrets";
export { cleanWord } from "./typed/arguments";
export { soundsSecret } from "./typed/names";
export { createRedactor } from "./typed/redact";
export { cleanTypedHeaders, referenceTypedValues, wordsForVariable } from "./typed/server";
export { cleanSettings } from "./typed/settings";
export type { Strictness } from "./typed/shapes";
export { type Cleaning, cleanTypedText } from "./typed/text";
export { isPrivateValue } from "./typed/variables";
export { findHiddenCharacters } from "./unicode";
export { cleanText, holdsSecret, type Refer } from "./values";
