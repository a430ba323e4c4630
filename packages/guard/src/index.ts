export { findSecrets, type Secret } from "./secrets";
export { findHiddenCharacters, type HiddenCharacter } from "./unicode";
