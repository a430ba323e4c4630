import type { Built } from "../render/render-entry";
import type { Scope } from "../scope/scope";
import type { ManifestEdit } from "../workspace/edits";

/** Asks for the plugins' required settings that have no value, and gives the edits that save the answers. */
export type AskSettings = (built: readonly Built[]) => Promise<ManifestEdit[]>;

/** The answers outlive a plan, since a plan may be made again. */
export function createAskSettings({ context, call }: Scope): AskSettings {
  const answers = new Map<string, string | undefined>();
  return async (built) => {
    const edits: ManifestEdit[] = [];
    for (const { wanted, unset = [] } of call.dryRun ? [] : built) {
      const { source, entry: plugin } = wanted;
      for (const { key, description } of unset) {
        const id = `${wanted.key} ${key}`;
        if (!answers.has(id)) answers.set(id, await context.askSetting?.(plugin.name, { key, description }));
        const value = answers.get(id);
        if (value) edits.push({ op: "amend", source, plugin, settings: { [key]: value } });
      }
    }
    return edits;
  };
}
