import { KINDS, type SourceFiles, sortBy } from "@palm/core";
import { surveyByConvention } from "./conventions";
import { type Layout, surveyByLayout } from "./layout";
import type { Catalog } from "./offer";
import { readOffer } from "./read-offer";
import { qualify } from "./references";

export interface DiscoverOptions {
  /** Names a skill at the root that does not name itself. */
  name: string;
  layout?: Layout;
}

/** Finds what a source offers. It reads one file per entity, in one batch. */
export async function discover(files: SourceFiles, options: DiscoverOptions): Promise<Catalog> {
  const survey = options.layout ? surveyByLayout(files, options.layout) : surveyByConvention(files);
  const located = survey.candidates.map((candidate) => ({ candidate, found: files.find(candidate.file) }));
  const contents = await files.tree.read(
    located.flatMap(({ found }) => (found.type === "file" ? [found.real] : [])),
  );
  // A repository with nothing else offers what is in its harness folders.
  const hasProduct = survey.candidates.some(({ isInHarnessFolder }) => !isInHarnessFolder);

  const offers = located
    .filter(({ found }) => found.type === "file" || found.type === "outside")
    .map(({ candidate, found }) => ({
      ...readOffer(candidate, found.type === "file" ? contents.get(found.real) : undefined, options.name),
      isUnlisted: hasProduct && candidate.isInHarnessFolder,
    }));
  const sorted = sortBy(
    qualify(offers),
    ({ kind, name, path }) => `${KINDS.indexOf(kind)} ${name.toLowerCase()} ${path}`,
  );
  return { offers: sorted, passedOver: survey.passedOver };
}
