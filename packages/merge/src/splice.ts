/** The one stretch in which two texts differ, with what surrounds it. @beta */
export interface Splice {
  at: number;
  old: string;
  new: string;
  before: string;
  after: string;
}

export const CONTEXT = 40;

export function spliceOf(before: string, after: string): Splice {
  const most = Math.min(before.length, after.length);
  let [at, tail] = [0, 0];
  while (at < most && before[at] === after[at]) at++;
  while (tail < most - at && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const end = after.length - tail;
  const old = before.slice(at, before.length - tail);
  // `before` must reach back to the start of a deleted entry, however much of it the next entry repeats.
  let alike = 0;
  while (alike < Math.min(at, old.length) && before[at - 1 - alike] === old.at(-1 - alike)) alike++;
  return {
    at,
    old,
    new: after.slice(at, end),
    before: after.slice(Math.max(0, at - Math.max(CONTEXT, alike + 1)), at),
    after: after.slice(end, end + CONTEXT),
  };
}

/**
 * What a deletion may have taken, without the commas and space around it. There are several candidates, since
 * a splice starts late where the next entry begins as the deleted one did. The earliest comes first.
 */
export function deletionCandidates({ at, old, before }: Splice): { at: number; text: string }[] {
  const window = before + old;
  const readings = new Map<string, number>();
  for (let start = before.length; start >= 0; start--) {
    const taken = window.slice(start, start + old.length);
    const lead = taken.search(/[^\s,]/);
    const text = taken.slice(lead).trimEnd().replace(/,$/, "");
    const isAtBoundary = /^[\s,{[]?$/.test(window.charAt(start + lead - 1));
    if (lead !== -1 && isAtBoundary) readings.set(text, at - before.length + start + lead);
    if (window[start - 1] !== window[start - 1 + old.length]) break;
  }
  return [...readings].map(([text, start]) => ({ at: start, text })).reverse();
}
