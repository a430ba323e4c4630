import { baseOf, isPlugin, type Kind, PalmError, REDACTED, withTypedName } from "@palm/core/internal";
import type { Offer } from "@palm/discover/internal";
import { replaceTokens } from "@palm/guard/internal";
import type { Context } from "../../context";
import { hintOf, spell } from "../../hints";
import { isLinked } from "../../resolve/pasted-link";
import { versionOf } from "../../resolve/pins";
import { assertAllowed } from "../../resolve/policy";
import { selectorFor } from "../../resolve/pools";
import { createSources } from "../../resolve/sources";
import { declareSource, openTyped, type TypedSource } from "../../resolve/typed-source";
import { checkRequest } from "../../scope/request";
import { inWorkspace } from "../../workspace/personal";

/** A source to list. */
export interface BrowseRequest extends TypedSource {
  /** Keeps the offers whose name or description holds this text. */
  grep?: string;
}

/** What a source offers. */
export interface Listing {
  source: string;
  url?: string;
  ref?: string;
  version?: string;
  /** The default branch, when palm chose a tag that is behind it. */
  newerBranch?: string;
  /** What showed palm where things are. */
  rules: string[];
  items: Offered[];
  /** Files that look like entities and are not listed. */
  passedOver: { path: string; reason: string; isError?: boolean }[];
}

/** One entity or plugin that a source has. */
export interface Offered {
  kind: Kind;
  name: string;
  source: string;
  /** What to type to install exactly this one. */
  selector: string;
  /** Where it is in the source. */
  path: string;
  description?: string;
  /** Whether installing it needs consent, since it runs code. */
  program: boolean;
  installed: boolean;
  /** For a plugin. */
  members?: string[];
  /** For what is hosted elsewhere: that source, and the command that installs it. */
  hostedAt?: string;
  install?: string;
  /** Why it cannot be installed. */
  problem?: string;
}

const UNLISTED = "a mirror, an example, a translation or the repository's own set-up; it installs by name";

/** Lists what a source offers. It writes nothing but the cache. */
export async function browse(context: Context, typed: BrowseRequest): Promise<Listing> {
  const request = withTypedName(checkRequest(typed, "source"));
  const { source, sourceName, root } = request;
  return inWorkspace(
    context,
    { run: "install", source, sourceName, root, anywhere: true },
    async (workspace) => {
      const { scope, manifest, lock } = workspace;
      const sources = createSources(scope);
      const { declared, linked } = await declareSource(scope, manifest, request, sources);
      assertAllowed(workspace, declared);
      const { name, origin, pin, contents } = await openTyped(scope, lock, declared, sources);
      const { offers, passedOver, rules } = (await contents()).catalog;
      // One file can hold several servers, and one folder be several plugins.
      const placeOf = ({ kind, path }: Pick<Offer, "kind" | "path">, own: string): string =>
        `${kind} ${path || "."} ${kind === "mcp" || isPlugin({ kind }) ? baseOf(own) : ""}`;
      const installed = new Set(
        lock.entries
          .filter((entry) => entry.source === name)
          .map((entry) => placeOf(entry, entry.from ?? entry.name)),
      );
      const isChosenTag = pin?.tag !== undefined && declared.ref === undefined && !lock.sources.has(name);
      const refs =
        isChosenTag && origin.type === "git" ? await (await sources.repository(origin)).refs() : undefined;
      const newerBranch =
        refs?.branches.get(refs.defaultBranch ?? "") === pin?.commit ? undefined : refs?.defaultBranch;
      const needle = request.grep?.toLowerCase() ?? "";
      const matches = (offer: Offer): boolean =>
        [offer.reference, ...offer.aliases, offer.description ?? ""].some((text) =>
          text.toLowerCase().includes(needle),
        );

      const items = offers
        .filter((offer) => (linked ? isLinked(offer, linked) : !offer.isUnlisted) && matches(offer))
        .map((offer) => ({
          kind: offer.kind,
          name: offer.name,
          source: name,
          selector: selectorFor(offer),
          path: offer.path || ".",
          description: offer.description && replaceTokens(offer.description, () => REDACTED),
          program: offer.isProgram,
          members: offer.members?.map(selectorFor),
          hostedAt: offer.hostedAt?.source || undefined,
          install: offer.hostedAt?.listing
            ? spell(scope, { names: [selectorFor(offer)] })
            : offer.hostedAt && offer.problem && hintOf(scope, offer.problem),
          installed: installed.has(
            placeOf(offer.hostedAt?.listing ? { ...offer, path: "" } : offer, offer.name),
          ),
          problem: offer.hostedAt?.listing ? undefined : offer.problem?.message,
        }));
      const skipped = [
        ...passedOver.map(({ path, reason }) => ({
          path,
          ...(reason instanceof PalmError ? { reason: reason.message, isError: true } : { reason }),
        })),
        ...offers.filter(({ isUnlisted }) => isUnlisted).map(({ path }) => ({ path, reason: UNLISTED })),
      ];
      const at = { url: pin?.url, ref: pin?.ref, version: versionOf(pin) };
      return { source: name, ...at, newerBranch, rules, items, passedOver: skipped };
    },
  );
}
