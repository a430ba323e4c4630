import { resolve } from "node:path";
import { openFiles, PalmError, plural, type Tree, unique } from "@palm/core/internal";
import { discover, type Offer } from "@palm/discover/internal";
import { parseAddress, withoutCredentials } from "@palm/sources/internal";
import type { Target } from "@palm/targets";
import type { Context } from "../../context";
import { targetFlag, withRetryHint } from "../../hints";
import { checkRequest } from "../../input";
import { pickOffer } from "../../resolve/pick";
import { createSources } from "../../resolve/sources";
import { declareSource, type TypedSource } from "../../resolve/typed-source";
import { adaptersOf, commandLine, openScope, type Scope, targetsOf } from "../../scope/scope";
import { parseSelector } from "../../selector";
import { checkTargets } from "../../workspace/targets";
import { bareWorkspace, openWorkspace } from "../../workspace/workspace";
import { convertOffers, type Preview, type PreviewJob } from "./convert";
import { emptyWorkspace } from "./nowhere";
import { writeOut } from "./write-out";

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
  /** Makes any finding a `failure`. */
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
  request: PreviewRequest,
): Promise<Preview & { failure?: PalmError }> {
  checkRequest(request, "source");
  const scope = openScope(context, { anywhere: true });
  const wordsFor = (changes: PreviewOptions): string[] => {
    const { source, root, names = [], targets, bridgeHooks, out } = { ...request, ...changes };
    const flags = [
      ...(root ? ["--root", root] : []),
      ...(bridgeHooks ? ["--bridge"] : []),
      ...(out ? ["--out", out] : []),
    ];
    return ["preview", withoutCredentials(source), ...names, ...targetFlag(targets), ...flags];
  };
  return withRetryHint(scope, wordsFor({}), async () => {
    const sources = createSources(scope);
    // Only a name needs palm.yaml, so a broken one does not stop the preview of a folder.
    const { manifest, lock } =
      parseAddress(request.source)?.type === "folder" ? bareWorkspace(scope) : openWorkspace(scope);
    const declared = await declareSource(scope, manifest, request, sources);
    const { name, pin, contents } = await sources.open(declared, lock.sources.get(declared.name));
    const source = { name, pin, ...(await contents()) };
    const result = await convertOffers({ ...select(scope, source, request, wordsFor), sources });
    if (request.out !== undefined) await writeOut(scope, resolve(context.cwd, request.out), result.files());
    const { length } = result.findings;
    const hint = commandLine(scope, wordsFor({}));
    return {
      ...result,
      failure:
        request.strict && length > 0
          ? new PalmError("E_CHECK", `The preview has ${plural(length, "finding")}.`, { hint })
          : undefined,
    };
  });
}

/** The same for files that are already at hand. It touches no disk. */
export async function previewTree(tree: Tree, options: PreviewTreeOptions = {}): Promise<Preview> {
  checkRequest(options);
  if (!(tree?.files instanceof Map))
    throw new PalmError("E_USAGE", "The files must be a Tree, such as memoryTree gives.");
  const { name = "source" } = options;
  const { scope } = emptyWorkspace(options.global ? "global" : "project", adaptersOf(options));
  const files = await openFiles(tree);
  const source = {
    name,
    pin: undefined,
    files,
    catalog: await discover(files, { name, formats: scope.adapters }),
  };
  return convertOffers(select(scope, source, options, () => ["preview", "--help"]));
}

function select(
  scope: Scope,
  source: PreviewJob["source"],
  { names = [], targets: ids, bridgeHooks }: PreviewOptions,
  wordsFor: (changes: PreviewOptions) => string[],
): PreviewJob {
  const targets: readonly Target[] = ids
    ? targetsOf(
        scope,
        checkTargets(scope, ids, (others) => wordsFor({ targets: others })),
      )
    : scope.adapters;
  const listed = source.catalog.offers.filter(({ isUnlisted, hostedAt }) => !isUnlisted && !hostedAt);
  const pick = (text: string): Offer[] => {
    const { kind, matches, name } = parseSelector(text);
    const retry = (other?: string): string =>
      commandLine(scope, wordsFor({ names: other ? names.map((old) => (old === text ? other : old)) : [] }));
    const matching = listed.filter((offer) => (kind ?? offer.kind) === offer.kind && matches?.(offer.name));
    return matching.length > 0
      ? matching
      : [pickOffer(source, source.catalog.offers, { text, kind, name }, retry)];
  };
  const picked = names.length > 0 ? names.flatMap(pick) : listed;
  const offers = unique(picked.flatMap((offer) => (offer.kind === "plugin" ? (offer.members ?? []) : offer)));
  if (offers.length === 0)
    throw new PalmError("E_NOT_FOUND", `${source.name} offers nothing to preview.`, {
      hint: "palm preview --help",
    });
  const chosen = new Set(offers);
  const inOrder = source.catalog.offers.filter((offer) => chosen.has(offer));
  return {
    source,
    offers: inOrder,
    faults:
      names.length > 0
        ? picked.flatMap(({ lacks = [] }) => lacks)
        : source.catalog.passedOver.flatMap(({ reason }) => (reason instanceof PalmError ? reason : [])),
    targets,
    adapters: scope.adapters,
    scope: scope.name,
    bridgeHooks,
  };
}
