import {
  asciiName,
  asFlag,
  asText,
  decode,
  escapedName,
  FileError,
  isObject,
  isPlainName,
  type Json,
  type JsonObject,
  jsonText,
  PLUGIN_ROOT,
  type Server,
  stringsOf,
} from "@palm/core/internal";
import { entriesAt, nameOfEntry } from "@palm/merge/documents";
import type { Load } from "../loads/support";
import { harnessKeysText, invocationsOfKeys } from "../servers/harness-keys";
import { definitionsIn, invocationsOfServer, readServerFields } from "../servers/read";
import { renderServer } from "../servers/render";
import { settingTexts } from "../servers/settings";
import { parseConfig, parseLoaded } from "./formats";
import type { KindHandler, Reading } from "./handler";

const serverScript = (
  name: string,
): string => `// An MCP server over stdio, with one tool and no dependencies.

const name = "${name}";

const hello = {
  name: "hello",
  description: "Says hello",
  inputSchema: { type: "object" },
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name, version: "0.1.0" },
  }),
  ping: () => ({}),
  "tools/list": () => ({ tools: [hello] }),
  "tools/call": () => ({
    content: [{ type: "text", text: \`Hello from \${name}\` }],
  }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = Object.hasOwn(methods, method)
    ? { result: methods[method](params ?? {}) }
    : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
`;

export const mcp: KindHandler<Server> = {
  form: "config",
  synonyms: ["server"],
  entryKeys: [],
  options: [],
  conventions: [
    {
      shape: "mcp",
      layoutKey: "mcp",
      holds: /\.json$/,
      anywhere: /^\.?mcp(_config)?\.json$/,
      folders: ["mcp"],
      alone: /mcp.*\.json$|-extension\.json$/,
    },
  ],
  read(file, { load, config, root = "" }) {
    const place = { path: file.path, root };
    if (!load?.container)
      return definitionsIn(config ?? parseConfig(file)).map(([name, definition]) =>
        readDefinition(name, definition, place),
      );
    const { container } = load;
    const where = { file: file.path, text: decode(file.bytes) };
    return entriesAt(parseLoaded(file, container), container, where).flatMap((entry) => {
      const [name, definition] = [nameOfEntry(entry), definitionAt(entry.value, load)];
      return name === undefined || !definition ? [] : readDefinition(name, definition, place);
    });
  },
  render: renderServer,
  invocations: (entity) => [...invocationsOfServer(entity), ...invocationsOfKeys(entity)],
  files: () => [],
  references: (entity) => [...stringsOf(entity), ...settingTexts(entity), harnessKeysText(entity)],
  isShippedOff: ({ extra: { disabled, enabled } }) => asFlag(disabled) || asText(enabled) === "false",
  template: (name) => ({
    [`mcp/${name}/mcp.json`]: jsonText({
      mcpServers: { [name]: { command: "node", args: [`${PLUGIN_ROOT}/mcp/${name}/server.mjs`] } },
    }),
    [`mcp/${name}/server.mjs`]: serverScript(name),
  }),
};

/** The server's definition in an entry of a harness's config, which may wrap it. @beta */
export function definitionAt(value: Json, { read }: Load): JsonObject | undefined {
  return isObject(value) ? (read ? read(value) : value) : undefined;
}

/** Reads one server in any harness's format. @beta */
export function readDefinition(
  declared: string,
  definition: JsonObject,
  place: { path: string; root: string },
): Reading<Server> {
  // A server's name becomes part of its tools' names, which models take only in ASCII.
  const name = isPlainName(declared) ? declared : asciiName(declared) || escapedName(declared);
  const entity: Server = { kind: "mcp", name, ...place, ...readServerFields(definition) };
  const message = `${place.path}: the server "${declared}" has neither a command nor a URL.`;
  const problem =
    entity.command || entity.url
      ? undefined
      : new FileError("E_PARSE", message, { path: place.path, word: `"${declared}"` });
  return { entity, notes: [], declared, invocations: invocationsOfServer(entity), problem };
}

/** The same for a caller that has no use for one without a command or a URL. @beta */
export function readServer(...args: Parameters<typeof readDefinition>): Server {
  const { entity, problem } = readDefinition(...args);
  if (problem) throw problem;
  return entity;
}
