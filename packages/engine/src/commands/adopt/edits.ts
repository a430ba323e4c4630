import { canonicalJson, decode, encode, label, PalmError, readMarkdown, warning } from "@palm/core/internal";
import { readBytes } from "@palm/disk/internal";
import type { LockEntry } from "@palm/lock";
import { handlerOf, KIND_TABLE, parseAgentFile, withoutScopeLine } from "@palm/targets";
import { renderAgain } from "../../render/build";
import { KIT } from "../../scope/scope";
import type { Workspace } from "../../workspace/workspace";
import type { Adoption } from "./adoption";
import type { Copy } from "./choose";

/** Holds the edit of an installed entity against its source, which may know more than the edited copy does. */
export async function withSourceOf(
  workspace: Workspace,
  adoption: Adoption,
  [{ real, inConfig, target }]: Copy,
  owner: LockEntry,
): Promise<Adoption> {
  const { disk } = workspace;
  const isDocument = KIND_TABLE[owner.kind].form === "file";
  if (!isDocument && owner.source !== KIT) return adoption;
  const [built] = (await renderAgain(workspace, [owner])).built;
  if (owner.source === KIT && built && built.entry.inputs !== owner.inputs) {
    const message = `${label(owner)} was changed both in ${KIT} and in ${disk.show(real)}. Carry the edit over by hand, then:`;
    throw new PalmError("E_CONFLICT", message, {
      next: { run: "install", source: KIT, names: [label(owner)], force: true },
    });
  }
  const { entity, outputs = [], notes = [] } = built ?? {};
  const output = outputs.find(({ path }) => disk.real(path) === real);
  if (!entity || !("original" in entity) || !output) return adoption;
  if (output.type === "file" && entity.format === target.id) return adoption;

  // Where only the text was edited, it goes under the source's own frontmatter, and no conversion's loss is kept.
  const read = (bytes: Uint8Array | undefined): ReturnType<typeof parseAgentFile> =>
    parseAgentFile({ path: output.path, bytes: bytes ?? new Uint8Array() });
  const edited = inConfig ? { data: {}, body: `${inConfig.entry.value}\n` } : read(readBytes(real));
  const isTextOnly =
    output.type === "fragment" || canonicalJson(read(output.bytes).data) === canonicalJson(edited.data);
  if (isTextOnly && !entity.path.endsWith(".toml")) {
    const original = decode(entity.original);
    const head = original.slice(0, original.length - readMarkdown(original, entity.path).body.length);
    const body = withoutScopeLine(edited.body);
    const suffix = /(\.(agent|instructions))?\.mdc?$/.exec(entity.path)?.[0] ?? ".md";
    const path =
      owner.source === KIT
        ? owner.path
        : `${handlerOf(entity).conventions[0]?.folders[0]}/${adoption.entry.name}${suffix}`;
    return { ...adoption, files: [{ path, bytes: encode(head + body), executable: false }] };
  }
  const losses = notes.filter((note) => note.target === target.id && note.level === "warning");
  const lost = losses.map(({ message }) =>
    warning("dropped-field", `Every target now gets the copy for ${target.id}. ${message}`, {
      entity: label(owner),
    }),
  );
  return { ...adoption, notes: [...adoption.notes, ...lost] };
}
