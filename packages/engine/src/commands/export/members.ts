import {
  below,
  type EntityFile,
  groupBy,
  isWithin,
  label,
  PalmError,
  SOURCE_ROOT,
} from "@palm/core/internal";
import type { Choices, Offer, Offering } from "@palm/discover/internal";
import { mapTexts } from "@palm/targets";
import { examineOffer, type LoadedOffers, type Member } from "../../render/examine";
import { withImportsInlined } from "./imports";
import type { AuthoredPlugin } from "./plugins";

/** A member with its paths, and those of the files that it needs, from its plugin's folder. */
export interface ExportedMember extends Member {
  offer: Offer;
  assets: EntityFile[] | undefined;
}

/** The members of a plugin as a harness with this much runtime needs them. A member that palm refuses ends the export. */
export async function examineMembers(
  source: Offering & { loaded: LoadedOffers },
  plugin: AuthoredPlugin,
  options: Pick<Choices, "host" | "formats">,
): Promise<ExportedMember[]> {
  const byLabel = groupBy(plugin.members, label);
  const renameOf = (offer: Offer): string | undefined =>
    (byLabel.get(label(offer))?.length ?? 0) > 1 ? offer.distinctName : undefined;
  const choices = { ...options, renameOf, settingsFor: () => undefined };
  const members: ExportedMember[] = [];
  for (const offer of plugin.members) {
    const member = await examineOffer(source, [offer, source.loaded], {
      author: "folder",
      allowTools: true,
      choices,
    });
    if (member instanceof PalmError)
      throw new PalmError(member.code, `${label(offer)}: ${member.message} Nothing was written.`);
    const { entity } = member;
    const whole = entity.kind === "instruction" ? await withImportsInlined(entity, source.files) : entity;
    members.push(inPluginFolder({ ...member, entity: whole, name: renameOf(offer) ?? member.name }, offer));
  }
  return members;
}

/** A harness installs nothing from outside a plugin's folder, so such a file comes in under its path in the source. */
function inPluginFolder(member: Member, offer: Offer): ExportedMember {
  const { root, entity, assets } = member;
  const moved = (file: EntityFile): EntityFile =>
    isWithin(file.path, root) ? { ...file, path: below(file.path, root) } : file;
  return {
    ...member,
    offer,
    entity: root
      ? mapTexts(entity, (text) => text.replaceAll(`${SOURCE_ROOT}/${root}/`, () => `${SOURCE_ROOT}/`))
      : entity,
    assets: assets?.map(moved),
  };
}
