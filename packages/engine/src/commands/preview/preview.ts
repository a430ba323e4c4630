import { resolve } from "node:path";
import {
  helpFor,
  isPlugin,
  openFiles,
  PalmError,
  plural,
  type Tree,
  withTypedName,
} from "@palm/core/internal";
import { discover } from "@palm/discover/internal";
import { parseAddress } from "@palm/sources/internal";
import type { Target } from "@palm/targets";
import type { Context } from "../../context";
import { AGAIN, spell, withHints } from "../../hints";
import { isLinked } from "../../resolve/pasted-link";
import { offerPool, selectorFor } from "../../resolve/pools";
import { createSources } from "../../resolve/sources";
import { declareSource, openTyped, type TypedSource } from "../../resolve/typed-source";
import { checkRequest } from "../../scope/request";
import { adaptersOf, inScope, type Scope, targetsOf } from "../../scope/scope";
import { blankSite } from "../../scope/site";
import { parseSelector, select } from "../../selector";
import { checkTargets } from "../../workspace/targets";
import { bareWorkspace, openWorkspace } from "../../workspace/workspace";
import { convertOffers, type Preview, type PreviewJob } from "./convert";
import { writePreview } from "./files";

/** What to preview, and for whom. */
export interface PreviewOptions {
  /** Each a `[kind:]name` or a glob. A plugin stands for its members. Everything unless given. */
  names?: readonly string[];
  /** All harnesses unless given. */
  targets?: readonly string[];
  /** As the key in `palm.yaml`. */
  bridgeHooks?: boolean;
}

/** A source to preview, as the command line takes it. */
export interface PreviewRequest extends PreviewOptions, Omit<TypedSource, "sourceName"> {
  /** A folder to write the converted files to, one tree for each target. */
  out?: string;
  /** Makes any finding but a cosmetic one a `failure`. */
  strict?: boolean;
}

/** What to preview of files that are at hand. */
export interface PreviewTreeOptions extends PreviewOptions, Pick<Context, "adapters" | "global"> {
  /** Stands in for the source's name. */
  name?: string;
}

/** Shows how a source converts for each harness. It needs no project, and installs nothing. */
export async function preview(
  context: Context,
  typed: PreviewRequest,
): Promise<Preview & { failure?: PalmError }> {
  const request = withTypedName(checkRequest(typed, "source"));
  const call = { ...request, run: "preview", anywhere: true };
  return inScope(context, call, async (scope) => {
    const sources = createSources(scope);
    // Only a name needs palm.yaml, so a broken one does not stop the preview of a folder.
    const { manifest, lock } =
      parseAddress(request.source)?.type === "folder" ? bareWorkspace(scope) : openWorkspace(scope);
    const { declared, linked } = await declareSource(scope, manifest, request, sources);
    const { name, pin, contents } = await openTyped(scope, lock, declared, sources);
    const source = { name, pin, ...(await contents()) };
    const shown = source.catalog.offers.filter((offer) => linked && isLinked(offer, linked));
    const names = request.names?.length ? request.names : shown.map(selectorFor);
    const result = await convertOffers({ ...jobFor(scope, source, { ...request, names }), sources });
    if (request.out !== undefined)
      await writePreview(scope, resolve(context.cwd, request.out), result.files());
    return { ...result, failure: request.strict ? strictFailure(scope, result) : undefined };
  });
}

/** Some harness lacks most kinds, so the way to a gate that passes is to name those that get everything. */
function strictFailure(scope: Scope, { findings, targets }: Preview): PalmError | undefined {
  const faults = findings.filter(({ level }) => level !== "info");
  if (faults.length === 0) return undefined;
  const whole = targets.filter((id) =>
    faults.every((fault) => fault.targets.length > 0 && !fault.targets.includes(id)),
  );
  const [advice, next] =
    whole.length > 0
      ? [" To check only the targets that have none:", { ...AGAIN, targets: whole }]
      : [" Once the source is mended:", AGAIN];
  const message = `The preview has ${plural(faults.length, "finding")}.${advice}`;
  return new PalmError("E_CHECK", message, { hint: spell(scope, next) });
}

/** The same for files that are already at hand. It touches no disk. */
export async function previewTree(tree: Tree, options: PreviewTreeOptions = {}): Promise<Preview> {
  checkRequest(options);
  if (!(tree?.files instanceof Map))
    throw new PalmError("E_USAGE", "The files must be a Tree, such as memoryTree gives.");
  const { name = "source" } = options;
  const place = { name: options.global ? "global" : "project", adapters: adaptersOf(options) } as const;
  const files = await openFiles(tree);
  const catalog = await discover(files, { name, formats: place.adapters });
  const source = { name, pin: undefined, files, catalog };
  const caller = { ...place, call: helpFor("preview").next };
  return convertOffers(await withHints(caller, () => jobFor(place, source, options)));
}

function jobFor(
  scope: Pick<Scope, "name" | "adapters">,
  source: PreviewJob["source"],
  { names = [], targets: ids, bridgeHooks }: PreviewOptions,
): PreviewJob {
  const targets: readonly Target[] = ids ? targetsOf(scope, checkTargets(scope, ids)) : scope.adapters;
  const listed = source.catalog.offers.filter(({ isUnlisted, hostedAt }) => !isUnlisted && !hostedAt);
  const pool = offerPool(source, source.catalog.offers, { names: [] });
  const picked = names.length > 0 ? names.flatMap((text) => select(pool, parseSelector(text))) : listed;
  const chosen = new Set(picked.flatMap((offer) => (isPlugin(offer) ? (offer.members ?? []) : offer)));
  if (chosen.size === 0)
    throw new PalmError("E_NOT_FOUND", `${source.name} offers nothing to preview.`, helpFor("preview"));
  return {
    source,
    offers: source.catalog.offers.filter((offer) => chosen.has(offer)),
    faults:
      names.length > 0
        ? picked.flatMap(({ lacks = [] }) => lacks)
        : source.catalog.passedOver.flatMap(({ reason }) => (reason instanceof PalmError ? reason : [])),
    targets,
    sites: { project: blankSite("project", scope.adapters), global: blankSite("global", scope.adapters) },
    scope: scope.name,
    bridgeHooks,
  };
}
