import { asObject, asText, decode, readFiles, type SourceFiles } from "@palm/core/internal";
import { parseDocument } from "@palm/merge";
import type { PluginIdentity, PluginMarketplace } from "@palm/targets";
import type { AuthoredPlugin } from "./plugins";

/** What an exported marketplace says of itself: what the author's own does, or else the first plugin. `names` are those that the harness takes. */
export async function marketplaceOf(
  source: SourceFiles,
  plugins: readonly AuthoredPlugin[],
  identities: readonly PluginIdentity[],
  names: RegExp | undefined,
): Promise<Omit<PluginMarketplace, "plugins">> {
  const [{ name, about }] = identities as [PluginIdentity];
  const { path = "" } =
    plugins.flatMap(({ offer }) => offer?.manifests ?? []).find((one) => one.isMarketplaceEntry) ?? {};
  const bytes = (await readFiles(source, [path])).get(path);
  const own = asObject(bytes && parseDocument(decode(bytes), { format: "jsonc", file: path }));
  const written = asText(own.name) ?? name;
  return {
    name: [written, written.replace(/[^A-Za-z0-9]+/g, "-")].find((one) => names?.test(one)) ?? name,
    owner: { name, ...asObject(own.owner ?? about.author) },
    description: asText(
      own.description ??
        asObject(own.metadata).description ??
        (plugins.length === 1 ? about.description : undefined),
    ),
  };
}
