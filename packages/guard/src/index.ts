export { findSecrets, type Secret } from "./secrets";
export type { Strictness } from "./typed/shapes";
export { findHiddenCharacters, type HiddenCharacter } from "./unicode";
