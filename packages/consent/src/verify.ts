import {
  attempt,
  canonicalJson,
  type Exec,
  type Invocation,
  type Json,
  type Kind,
  mapValues,
  PalmError,
  valuesIn,
} from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { frontmatterCommand, KIND_TABLE, type Roots, scanShell, withFolderVariables } from "@palm/targets";
import { sealed } from "./exec";
import { withPluginRoot } from "./plugin-files";

/** Puts back the literal values that the lock holds as digests, from wherever they stand in `values`. @beta */
export function unsealed(invocations: readonly Invocation[], values: readonly Json[]): Invocation[] {
  const strings = values.flatMap(valuesIn).filter((value) => typeof value === "string");
  const assigned = strings.flatMap((text) =>
    scanShell(text).words.map(({ value }) => value.slice(value.indexOf("=") + 1)),
  );
  const byDigest = new Map([...strings, ...assigned].map((text) => [sha256(text), text]));
  const open = (map: Record<string, string>): Record<string, string> =>
    mapValues(map, (value) => byDigest.get(value) ?? value);
  return invocations.map(({ env, headers, ...rest }) => ({
    ...rest,
    ...(env && { env: open(env) }),
    ...(headers && { headers: open(headers) }),
  }));
}

// Parsing every installed file would be most of a check's time. Without one of these, a file runs nothing.
const MAY_RUN_CODE = /hooks|mcp[-_]?servers|dependencies|![`$]|```!|`\$\w+[`!]|\\[xuU\r\n]/i;

/** A skill's or agent's file where it is installed. @beta */
export interface InstalledFile {
  kind: Kind;
  path: string;
  text: string;
  /** Where its plugin's files and data are. */
  roots?: Roots;
  /** For a skill, its folder. */
  folder?: string;
  /** Whether one of the skill's targets runs stray inline shell. */
  runsStrays?: boolean;
}

/** What an installed skill or agent file runs beyond `exec`. A file that cannot be read could run anything. @beta */
export function unexplainedIn(exec: Exec | undefined, file: InstalledFile): Invocation[] {
  const { runsInText } = KIND_TABLE[file.kind];
  if (!runsInText || !MAY_RUN_CODE.test(file.text)) return [];
  const found = attempt(() => runsInText(file));
  const { roots, folder } = file;
  const restore = (text: string): string =>
    withPluginRoot(roots ? withFolderVariables(text, roots, folder) : text);
  const neutral = ({ command, ...rest }: Invocation): string =>
    canonicalJson([restore(command ?? ""), restore(canonicalJson(rest))]);
  const asInstalled = (invocation: Invocation): Invocation[] =>
    roots && invocation.event && invocation.command
      ? [
          invocation,
          { ...invocation, command: frontmatterCommand(withPluginRoot(invocation.command), roots) },
        ]
      : [invocation];
  const trusted = new Set(exec?.commands.flatMap(asInstalled).map(neutral));
  if (found instanceof PalmError) return [{ type: "unreadable" }];
  return found.filter((invocation) => !trusted.has(neutral(sealed(invocation))));
}
