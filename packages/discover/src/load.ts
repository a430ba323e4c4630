import {
  attempt,
  below,
  contentOf,
  decode,
  type EntityFile,
  foldName,
  groupBy,
  info,
  isNeverCopied,
  isTestMaterial,
  joinPath,
  type ListedFile,
  mapOf,
  PalmError,
  type SourceFiles,
  safeFiles,
  someOf,
} from "@palm/core/internal";
import { inspectFile } from "@palm/guard/internal";
import { handlerOf, inspectDocument } from "@palm/targets";
import type { Loaded, Offer } from "./offer";

interface Folder {
  files: ListedFile[];
  /** Test folders and files, which are copied only if the skill's text points into them. */
  testPaths: string[];
  leftOut: string[];
}

type Contents = ReadonlyMap<string, Uint8Array>;

/** Reads offers in full and scans them. Each gives its entity, or the reason it is refused. */
export async function loadOffers(
  source: SourceFiles,
  offers: readonly Offer[],
): Promise<Map<Offer, Loaded | PalmError>> {
  const folders = new Map<Offer, Folder>();
  const refusals = new Map<Offer, PalmError>();
  const contents = new Map<string, Uint8Array>();
  const list = (offer: Offer, needed: readonly string[] = []): void => {
    const folder = attempt(() => listFolder(source, offer.path, needed));
    if (folder instanceof PalmError) refusals.set(offer, folder);
    else folders.set(offer, folder);
  };
  const readListed = async (): Promise<void> => {
    const paths = [...folders.values()].flatMap(({ files }) => files.map(({ real }) => real));
    const unread = paths.filter((path) => !contents.has(path));
    for (const [path, bytes] of await source.tree.read(unread)) contents.set(path, bytes);
  };

  for (const offer of offers) if (!offer.content && !offer.problem) list(offer);
  await readListed();
  for (const [offer, folder] of folders) {
    const needed = referencedTestPaths(source, offer.path, folder, contents);
    if (needed.length > 0) list(offer, needed);
  }
  await readListed();
  const load = (offer: Offer): Loaded | PalmError =>
    offer.problem ?? refusals.get(offer) ?? attempt(() => assemble(offer, folders.get(offer), contents));
  return mapOf(offers, load);
}

function listFolder(source: SourceFiles, root: string, needed: readonly string[]): Folder {
  const testPaths: string[] = [];
  const leftOut: string[] = [];
  const listing = source.list(root, (path, isFolder) => {
    if (isNeverCopied(path)) return leftOut.push(path) > 0;
    const isNeeded = needed.some((folder) => `${path}/`.startsWith(`${folder}/`));
    return !isNeeded && isTestMaterial(path, isFolder) && testPaths.push(path) > 0;
  });
  const files = safeFiles(listing);
  const collision = [...groupBy(files, ({ path }) => foldName(path)).values()].find(
    ({ length }) => length > 1,
  );
  if (collision) {
    const names = collision.map(({ path }) => path).join(" and ");
    throw new PalmError("E_UNSAFE", `${names} would be one file on macOS and Windows.`);
  }
  return { files, testPaths, leftOut };
}

/** A text points into a folder when it links to it, or names something that is really in it. */
function referencedTestPaths(
  source: SourceFiles,
  root: string,
  folder: Folder,
  contents: Contents,
): string[] {
  if (folder.testPaths.length === 0) return [];
  const texts = folder.files.filter(({ path }) => /\.md$/i.test(path)).map(({ real }) => contents.get(real));
  const text = texts.map((bytes) => (bytes ? decode(bytes) : "")).join("\n");
  return folder.testPaths.filter((path) => {
    const inside = below(path, root);
    const children = source.names(path).map((name) => joinPath(inside, name));
    const links = [`](${inside})`, `](${inside}/)`, `./${inside}/`, `\`${inside}/\``];
    return (children.length > 0 ? [...children, ...links] : [inside]).some((mention) =>
      text.includes(mention),
    );
  });
}

function assemble(offer: Offer, folder: Folder | undefined, contents: Contents): Loaded {
  if (offer.content) {
    const { entity, notes } = offer.content;
    const own = handlerOf(entity).files(entity);
    return { entity, notes: [...notes, ...own.flatMap(({ bytes }) => inspectDocument(offer.path, bytes))] };
  }
  const files = (folder?.files ?? []).map(({ path, real, executable }): EntityFile => {
    return { path: below(path, offer.path), bytes: contentOf(contents, real), executable };
  });
  const notes = files.flatMap(({ path, bytes }) =>
    (path === "SKILL.md" ? inspectDocument : inspectFile)(joinPath(offer.path, path), bytes),
  );
  const leftOut = [...(folder?.leftOut ?? []), ...(folder?.testPaths ?? [])].map((path) =>
    below(path, offer.path),
  );
  if (leftOut.length > 0) notes.push(info("left-out", `Not copied: ${someOf(leftOut.sort())}.`));
  const { name, path, description } = offer;
  return { entity: { kind: "skill", name, path, description, files, isCommand: false }, notes };
}
