export { inspectFile } from "./inspect";
export { isPlaceholder, isSecret, referenceSecrets } from "./references";
export { findSecrets, replaceTokens, type Secret } from "./secrets";
export { findHiddenCharacters, type HiddenCharacter } from "./unicode";
