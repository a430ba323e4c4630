import { AutocompletePrompt } from "@clack/core";
import { isCancel, select, text } from "@clack/prompts";
import { interrupted, isPlugin, PalmError, plural, printable, someOf, spaced } from "@palm/core/internal";
import type { KnownTarget, Listing } from "@palm/engine";
import { matching, type PickerRow, pickerLines } from "./output/choices";
import { fit } from "./output/terminal";

export function pickTargets(targets: readonly KnownTarget[]): Promise<string[]> {
  const choices = targets.map(({ name, title }) => ({ value: name, label: name, remark: title }));
  return pickMany("palm found no harness here. Which do you use?", choices);
}

/** Lets the user search a listing and tick what to install. Plugins come first, since an author means those to be installed. */
export function pick({ source, version, items }: Listing): Promise<string[]> {
  const ordered = [...items.filter(isPlugin), ...items.filter((item) => !isPlugin(item))];
  const choices = ordered.map(({ selector, description, installed, program, members }) => ({
    name: selector,
    tags: `${installed ? " [installed]" : ""}${program ? " [runs code]" : ""}`,
    remark: spaced(members && `${plural(members.length, "member")}.`, description),
  }));
  return pickNames(`${items.length} offered by ${spaced(source, version)}`, choices);
}

/** Lets the user search some names, each with a remark, and tick any. */
export function pickNames(
  title: string,
  choices: { name: string; tags?: string; remark: string }[],
): Promise<string[]> {
  return pickMany(
    title,
    choices.map(({ name, tags = "", remark }) => ({ value: name, label: name + tags, remark })),
  );
}

async function pickMany(title: string, choices: PickerRow[]): Promise<string[]> {
  const output = process.stderr;
  let found = { search: "", choices };
  const prompt: AutocompletePrompt<PickerRow> = new AutocompletePrompt<PickerRow>({
    options() {
      if (this.userInput === found.search) return found.choices;
      // A new search starts at its best match.
      this.focusedValue = undefined;
      found = { search: this.userInput, choices: matching(choices, this.userInput) };
      return found.choices;
    },
    multiple: true,
    output,
    // Enter on a search's only match looks like choosing it, and must not throw the search away.
    validate: () => (prompt.selectedValues.length === 0 ? "Use Tab to select at least one." : undefined),
    render() {
      const { state, userInput: search, filteredOptions: shown, focusedValue, selectedValues: ticked } = this;
      const focus = Math.max(
        0,
        shown.findIndex(({ value }) => value === focusedValue),
      );
      if (state === "cancel") return printable(`◇ ${title}`);
      if (state === "submit") return printable(`◇ ${title}\n${fit(`  ${someOf(ticked)}`, output)}`);
      const view = {
        title,
        search,
        shown,
        total: choices.length,
        focus,
        ticked,
        error: state === "error" ? this.error : undefined,
      };
      return pickerLines(view, { columns: output.columns || 80, rows: output.rows || 24 }).join("\n");
    },
  });
  const picked: unknown = await prompt.prompt();
  if (isCancel(picked)) throw new PalmError("E_CANCELLED", "Nothing was picked, so nothing was written.");
  return prompt.selectedValues;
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

export async function askText(message: string): Promise<string | undefined> {
  const typed = await text({ message, output: process.stderr });
  if (isCancel(typed)) throw interrupted();
  return typed?.trim();
}
