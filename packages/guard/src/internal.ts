export { inspectFile, inspectValue } from "./inspect";
export { createReferences, holdsSecret, type Referenced, referenceSecrets, secretsAmong } from "./references";
export { findSecrets, replaceTokens } from "./secrets";
export { findHiddenCharacters } from "./unicode";
export { cleanText } from "./values";
