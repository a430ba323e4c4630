import { groupBy, type Note, someOf, unique } from "@palm/core/internal";
import { printLine, printMessage } from "./terminal";

/** Past this many different notes of one code, the rest are counted. */
const MAX_PER_CODE = 12;

// Each of these is about something that the user must decide on, so none is folded away.
const ALWAYS_SHOWN: readonly Note["code"][] = ["left-out", "kept", "widened", "hidden-unicode"];

/** Prints equal notes once, naming the entities and targets that they are about. */
export function printNotes(notes: readonly Note[]): void {
  for (const ofCode of groupBy(notes, ({ code, level }) => `${level} ${code}`).values()) {
    const [{ code, level }] = ofCode;
    const mark = level === "warning" ? "!" : "i";
    const lines = linesFor(ofCode);
    const most = level === "warning" && ALWAYS_SHOWN.includes(code) ? lines.length : MAX_PER_CODE;
    for (const { text, hint } of lines.slice(0, most)) printMessage(text, mark, hint);
    if (lines.length > most)
      printLine(`${lines.length - most} more like this. --json and palm describe show them.`, mark);
  }
}

function linesFor(notes: readonly Note[]): { text: string; hint: string | undefined }[] {
  const perEntity = [
    ...groupBy(notes, ({ entity, message, hint }) => [entity, message, hint].join("\n")).values(),
  ].map((same) => ({ ...same[0], targets: unique(same.flatMap(({ target }) => target ?? [])).join(", ") }));
  return [
    ...groupBy(perEntity, ({ message, hint, targets }) => [message, hint, targets].join("\n")).values(),
  ].map((same) => {
    const [{ message, hint, targets }] = same;
    const subject = [
      someOf(
        same.flatMap(({ entity }) => entity ?? []),
        4,
      ),
      targets && `(${targets})`,
    ]
      .filter(Boolean)
      .join(" ");
    return { text: `${subject && `${subject}: `}${message}`, hint };
  });
}
