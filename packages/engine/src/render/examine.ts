import { type Examined, type ExamineOptions, examine } from "@palm/consent";
import { type EntityFile, type ErrorCode, PalmError, settled } from "@palm/core/internal";
import {
  type Choices,
  type Loaded,
  licenceCopies,
  type Offer,
  type Offering,
  withRuntime,
} from "@palm/discover/internal";

/** What concerns one entity's content refuses that entity. Anything else, such as the network, ends the run. */
const REFUSING: readonly ErrorCode[] = ["E_UNSAFE", "E_SECRET", "E_NOT_FOUND", "E_LIMIT", "E_PARSE"];

/** An examined entity, and how it stands to its plugin. */
export interface Member extends Examined {
  /** What it is installed as, unless the user picks a name. */
  name: string;
  plugin?: string;
  alias?: string;
  /** Whether names or settings in `palm.yaml` can change its texts. */
  isTailored: boolean;
  /** What is copied with its `assets`, and is no part of a program. */
  licences: EntityFile[];
}

export type LoadedOffers = ReadonlyMap<Offer, Loaded | PalmError>;

/** An offer that `loadOffers` has read, made safe to write and with what it runs; or why it is refused. */
export async function examineOffer(
  contents: Offering,
  [offer, all]: [Offer, LoadedOffers],
  { choices, ...options }: Pick<ExamineOptions, "inRepo" | "author" | "allowTools"> & { choices: Choices },
): Promise<Member | PalmError> {
  const loaded = all.get(offer) as Loaded | PalmError;
  if (loaded instanceof PalmError) return loaded;
  const isUsersOwn = options.author === "kit" || options.author === "manifest";
  const run = async (): Promise<Member> => {
    const supplied = await withRuntime(loaded, offer, contents, { choices, isUsersOwn });
    const { entity, root, plugin, name, alias, notes, hasSettings, isTailored, copyOf } = supplied;
    const where = {
      ...options,
      root,
      isPlugin: plugin !== undefined,
      // An earlier yes did not cover the value of a setting.
      shipped: hasSettings ? undefined : loaded.entity,
      copyOf,
    };
    const examined = await examine(contents.files, entity, where);
    return {
      ...examined,
      name,
      plugin,
      alias,
      licences: examined.assets ? await licenceCopies(contents.files.tree, root, examined.assets) : [],
      isTailored: isTailored(),
      notes: [...notes, ...examined.notes],
    };
  };
  return settled(run(), REFUSING);
}
