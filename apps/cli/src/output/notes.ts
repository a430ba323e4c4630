import { groupBy, isMinor, isStep, type Note, someOf, spaced, unique } from "@palm/core/internal";
import { printLine, printMessage } from "./terminal";

/** Past this many different notes of one code, the rest are counted. */
const MAX_PER_CODE = 12;
const MAX_NAMES = 4;
/** The review has just named each program, so past this many one line says that they are trusted. */
const MAX_TRUSTED = 2;

// Each of these is about something that the user must decide on, so none is folded away.
const ALWAYS_SHOWN: readonly Note["code"][] = ["left-out", "kept", "widened", "hidden-unicode"];

/** Prints equal notes once, naming the entities and targets that they are about. */
export function printNotes(notes: readonly Note[], isVerbose: boolean): void {
  const shown = notes.filter((note) => !isStep(note) && (isVerbose || !isMinor(note)));
  for (const ofCode of groupBy(shown, ({ code, level }) => `${level} ${code}`).values()) {
    const [{ code, level }] = ofCode;
    const mark = level === "warning" ? "!" : "i";
    if (code === "trusted" && ofCode.length > MAX_TRUSTED && !isVerbose) {
      printMessage(`${ofCode.length} programs are now trusted. palm.lock.yaml has their hashes.`, mark);
      continue;
    }
    const lines = linesFor(ofCode, isVerbose ? ofCode.length : MAX_NAMES);
    const isWhole = isVerbose || (level === "warning" && ALWAYS_SHOWN.includes(code));
    const most = isWhole ? lines.length : MAX_PER_CODE;
    for (const { text, hint } of lines.slice(0, most)) printMessage(text, mark, hint);
    if (lines.length > most) printLine(`${lines.length - most} more like this. --verbose shows them.`, mark);
  }
}

/** Prints each step once, with the harnesses to take it in. */
export function printSteps(notes: readonly Note[]): void {
  for (const [message, same] of groupBy(notes.filter(isStep), (note) => note.message)) {
    const targets = unique(same.map(({ target }) => target)).sort();
    printMessage(`${targets.join(", ")}: ${message}`, "i");
  }
}

function linesFor(notes: readonly Note[], maxNames: number): { text: string; hint: string | undefined }[] {
  const perEntity = [
    ...groupBy(notes, ({ entity, message, hint }) => [entity, message, hint].join("\n")).values(),
  ].map((same) => ({ ...same[0], targets: unique(same.flatMap(({ target }) => target ?? [])) }));
  return [
    ...groupBy(perEntity, ({ message, hint, targets }) => [message, hint, targets].join("\n")).values(),
  ].map((same) => {
    const [{ message, hint, targets }] = same;
    const entities = same.flatMap(({ entity }) => entity ?? []);
    const isNamed = entities.length === 1 && targets.length === 0 && message.startsWith(`${entities[0]} `);
    const subject = isNamed ? "" : spaced(someOf(entities, maxNames), targets);
    return { text: `${subject && `${subject}: `}${message}`, hint };
  });
}
