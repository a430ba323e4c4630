import { type Server, unique } from "@palm/core/internal";
import {
  cleanSettings,
  createReferences,
  findSecrets,
  isMarked,
  referenceSecrets,
  referenceTypedValues,
  secretsAmong,
} from "@palm/guard/internal";
import { INLINE_SOURCE } from "@palm/manifest";
import { spell } from "../../hints";
import { readDeclared } from "../../resolve/inline-definition";
import { locate, show } from "../../scope/scope";
import { sourceNamed } from "../../workspace/layers";
import type { Workspace } from "../../workspace/workspace";
import { finding, INSTALL, type Problem } from "./finding";

const FIX = "Replace it with a reference to an environment variable, and revoke it if it was ever committed.";

/** The servers that `palm.yaml` declares by itself. */
export function declaredServers({ manifest }: Workspace): Server[] {
  const { entries = [] } = sourceNamed(manifest, INLINE_SOURCE) ?? {};
  return entries
    .map(({ name, definition = {} }) => readDeclared(name, definition, ""))
    .flatMap(({ entity, problem }) => (problem ? [] : entity));
}

export function manifestSecrets(workspace: Workspace, declared: readonly Server[]): Problem[] {
  const file = locate(workspace.scope, workspace.scope.manifestPath);
  const found = secretFindings(workspace, { file, values: declared, servers: declared }, declared);
  return found.length > 0 ? found : declared.flatMap((server) => likelyFindings(workspace, server));
}

/** A file that palm writes to. */
interface Config {
  file: string;
  /** Its hooks and servers. */
  values: readonly unknown[];
  servers: readonly Server[];
}

export function secretFindings(
  { scope, disk }: Workspace,
  { file, values, servers }: Config,
  declared: readonly Server[],
): Problem[] {
  const path = disk.show(file);
  // In the home folder, the rest of such a file can hold the harness's own login.
  const text = scope.name === "project" ? (disk.text(disk.real(file))?.text ?? "") : JSON.stringify(values);
  // Blanking a short value could break up another token, so only the marked values that are tokens go.
  const marked = declared.flatMap(({ env, headers, literal = [] }) =>
    Object.entries({ ...env, ...headers }).filter(
      ([name, value]) => isMarked(literal, name) && findSecrets(value).length > 0,
    ),
  );
  const tokens = findSecrets(marked.reduce((rest, [, value]) => rest.replaceAll(value, ""), text)).map(
    ({ name, line }) =>
      finding("secret", `${path} holds a literal secret (${name}).`, {
        path,
        line: scope.name === "project" ? line : undefined,
        fix: FIX,
      }),
  );
  if (tokens.length > 0) return tokens;
  return servers
    .filter((server) => referenceSecrets(server).secrets.length > 0)
    .map(({ name }) =>
      finding("secret", `${path} holds a literal secret in the server "${name}".`, { path, fix: FIX }),
    );
}

/** Trusted hashes cover these values, so they are installed as they stand, and only a strict check fails. */
function likelyFindings({ scope }: Workspace, server: Server): Problem[] {
  const { referUnmarked, values } = createReferences(server);
  const refer = (words: string[], value: string): string => referUnmarked([server.name, ...words], value);
  cleanSettings(server.harnessKeys ?? {}, { refer, strictness: "likely" });
  const names = unique([...referenceTypedValues(server, "likely").secrets, ...secretsAmong(values)]);
  if (names.length === 0) return [];
  const path = show(scope, scope.manifestPath);
  const message = `${path} seems to hold a secret in the server "${server.name}": ${names.join(", ")}.`;
  const fix = `In ${path}, write ${names.map((name) => `\${${name}}`).join(", ")} in its place, and revoke it if it was ever committed. If it is no secret, add literal: [${names.join(", ")}] to the server. Then run ${spell(scope, INSTALL)}.`;
  return [{ ...finding("secret", message, { entity: `mcp:${server.name}`, path, fix }), level: "warning" }];
}
