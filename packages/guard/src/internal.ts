export { inspectFile } from "./inspect";
export { createReferences, holdsSecret, type Referenced, referenceSecrets, secretsAmong } from "./references";
export { findSecrets, replaceTokens, type Secret } from "./secrets";
export { findHiddenCharacters, type HiddenCharacter } from "./unicode";
export { cleanText } from "./values";
