import { autocompleteMultiselect, isCancel, select } from "@clack/prompts";
import { interrupted, oneLine, PalmError, printable, truncate } from "@palm/core/internal";
import type { Listing } from "@palm/engine";

/** Lets the user search a listing and tick what to install. */
export async function pick({ source, version, items }: Listing): Promise<string[]> {
  const width = process.stderr.columns || 80;
  const usable = items.filter(({ problem }) => !problem);
  const texts = new Map(
    usable.map(({ selector, description = "" }) => [selector, `${selector} ${description}`.toLowerCase()]),
  );
  const picked = await autocompleteMultiselect({
    message: printable(`Install from ${[source, version].filter(Boolean).join(" ")} (Esc to leave)`),
    options: usable.map(({ selector, description = "", installed, program }) => {
      const label = printable(
        `${selector}${installed ? " [installed]" : ""}${program ? " [runs code]" : ""}`,
      );
      return {
        value: selector,
        label,
        hint: truncate(printable(oneLine(description)), Math.max(10, width - label.length - 14)),
      };
    }),
    filter: (search, { value }) => texts.get(value)?.includes(search.toLowerCase()) ?? false,
    // Enter on a search's only match looks like choosing it, and must not throw the search away.
    required: true,
    maxItems: 12,
    output: process.stderr,
  });
  if (isCancel(picked)) throw new PalmError("E_CANCELLED", "Nothing was picked, so nothing was written.");
  return picked;
}

export async function pickOne(message: string, choices: readonly string[]): Promise<string> {
  const picked = await select({
    message,
    options: choices.map((value) => ({ value })),
    maxItems: 12,
    output: process.stderr,
  });
  if (isCancel(picked)) throw interrupted();
  return picked;
}
