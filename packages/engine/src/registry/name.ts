import { asciiName, asText, baseOf, parentOf } from "@palm/core/internal";
import { type Entry, REGISTRY_NAME, REGISTRY_VERSION } from "@palm/manifest";

/** A server of the MCP registry, at one version. */
export interface Release {
  name: string;
  version: string;
}

/** Reads `io.example/notes` or `io.example/notes@1.2.0`. Without a version it is `latest`, as the registry spells it. */
export function parseRelease(text: string): Release | undefined {
  const [name = "", version = "latest", ...rest] = text.split("@");
  const isValid = REGISTRY_NAME.test(name) && REGISTRY_VERSION.test(version) && rest.length === 0;
  return isValid ? { name, version } : undefined;
}

export function spellRelease({ name, version }: Release): string {
  return version === "latest" ? name : `${name}@${version}`;
}

/** The release that a server in a manifest was made from. */
export function releaseOf(entry: Entry | undefined): Release | undefined {
  return parseRelease(asText(entry?.definition?.registry) ?? "");
}

/** What a server is installed as. Many publishers call theirs just `mcp`, and then their own name tells more. */
export function serverNameFor(registryName: string): string {
  const own = asciiName(baseOf(registryName));
  const publisher = parentOf(registryName)
    .split(".")
    .findLast((part) => !/^(?:mcp|api|www)$/i.test(part));
  return /^(?:mcp|server|mcp-server|)$/.test(own) ? asciiName(publisher ?? "mcp") : own;
}
