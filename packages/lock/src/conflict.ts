export function hasConflictMarkers(text: string): boolean {
  return /^<{7}( |\r?$)/m.test(text);
}

/** The two locks that git could not merge: ours, then theirs. The common ancestor's lines belong to neither. */
export function conflictSides(text: string): [string, string] {
  const MARKERS: Record<string, string> = {
    "<<<<<<<": "ours",
    "|||||||": "base",
    "=======": "theirs",
    ">>>>>>>": "both",
  };
  let section = "both";
  const lines = text.split("\n").flatMap((line) => {
    const next = /^([<|=>])\1{6}(?= |\r?$)/.exec(line)?.[0];
    if (next) section = MARKERS[next] ?? section;
    return next ? [] : [{ line, section }];
  });
  const side = (name: string): string =>
    lines
      .filter((item) => item.section === name || item.section === "both")
      .map(({ line }) => line)
      .join("\n");
  return [side("ours"), side("theirs")];
}
