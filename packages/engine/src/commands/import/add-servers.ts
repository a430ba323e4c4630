import { attempt, canonicalJson, label, PalmError } from "@palm/core/internal";
import { INLINE_SOURCE } from "@palm/manifest";
import { invocationsOfKeys, readServer } from "@palm/targets";
import { inlineDefinition } from "../../resolve/inline-definition";
import { withDistributedKeys, withoutPrivateValues } from "../../resolve/inline-values";
import type { Workspace } from "../../workspace/workspace";
import { addEntry, type Draft } from "./draft";
import type { Imported } from "./imported";

/** Declares the imported servers in `palm.yaml` itself, with references in place of secrets. */
export function addServers(
  workspace: Workspace,
  draft: Draft,
  { servers }: Imported,
  literal: readonly string[] = [],
): void {
  const { scope } = workspace;
  for (const { name, definition: written } of servers) {
    const read = attempt(() => readServer(name, written, { path: INLINE_SOURCE, root: "" }));
    if (read instanceof PalmError || read.name === "") {
      const why =
        read instanceof PalmError
          ? "it has neither a command nor a URL."
          : "a name needs an ASCII letter or a digit.";
      draft.leftOut.push({ what: `mcp:${name}`, why });
      continue;
    }
    const targets = draft.narrowed ?? draft.targets;
    const keyed = withDistributedKeys(
      scope,
      { ...read, literal: [...literal] },
      { targets, wrapper: "mcpServers" },
    );
    const cleaned = attempt(() =>
      withoutPrivateValues(scope, { ...keyed.server, path: "its definition" }, "strict"),
    );
    if (cleaned instanceof PalmError) {
      draft.leftOut.push({ what: label(read), why: cleaned.message });
      continue;
    }
    const { server, notes } = cleaned;
    const definition = inlineDefinition(server);
    const source = draft.manifest.sources.find((other) => other.name === INLINE_SOURCE);
    const existing = source?.entries.find((entry) => entry.name === server.name);
    if (existing) {
      if (canonicalJson(existing.definition) !== canonicalJson(definition))
        draft.leftOut.push({ what: label(server), why: "palm.yaml has another server of that name." });
      continue;
    }
    const entry = { kind: "mcp", name: server.name, targets: draft.narrowed, definition } as const;
    const details = {
      name: server.name,
      needsConsent: server.transport === "stdio" || invocationsOfKeys(server).length > 0,
    };
    if (addEntry(workspace, draft, { name: INLINE_SOURCE, entries: [] }, entry, details))
      draft.notes.push(...keyed.notes, ...notes);
  }
}
