export { TARGETS } from "./adapters";
export { type Location, locationsOf } from "./locations";
export { firstLine } from "./markdown";
export { placementsOf, placesIn, rulesFor, skipReason, switchesIn } from "./places";
export { declaredName, type InputFile, readAgent, readInstruction, stemOf } from "./read";
export { type RenderOptions, render } from "./render";
export type { Rendered } from "./rendered";
export { readCommand } from "./skills/command";
export type { Condition, Home, Machine, Place, Places, Target } from "./target";
