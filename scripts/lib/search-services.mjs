// Stand-ins for the two services that `palm search` asks, as their own clients and source describe them.

/** skills.sh: every word must be in the name, and there is no paging. */
export function skillsIndex(skills) {
  return (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    if (pathname !== "/api/search") return response.writeHead(404).end();
    const query = searchParams.get("q");
    const found = skills
      .filter(({ name }) => query.split(" ").every((word) => name.includes(word.toLowerCase())))
      .slice(0, Number(searchParams.get("limit")))
      .map(({ source, name, installs = 1 }) => ({
        id: `${source}/${name}`,
        skillId: name,
        name,
        source,
        installs,
      }));
    response.end(JSON.stringify({ query, searchType: "fuzzy", skills: found, count: found.length }));
  };
}

/** The MCP registry: `search` is a substring of the name, and without `version=latest` every version comes. */
export function mcpRegistry(servers, maxPageSize = 100) {
  return (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    if (pathname !== "/v0.1/servers") return response.writeHead(404).end();
    const limit = Number(searchParams.get("limit") ?? 30);
    if (limit > 100) return response.writeHead(422).end();
    const all = servers
      .filter(({ name }) => name.toLowerCase().includes(searchParams.get("search").toLowerCase()))
      .filter(({ isLatest = true }) => isLatest || searchParams.get("version") !== "latest")
      .map(({ status = "active", isLatest = true, ...server }) => ({
        server: {
          version: "1.0.0",
          remotes: [{ type: "streamable-http", url: "https://mcp.example/" }],
          ...server,
        },
        _meta: { "io.modelcontextprotocol.registry/official": { status, isLatest } },
      }));
    const cursorOf = ({ server }) => `${server.name}:${server.version}`;
    const start = all.findIndex((one) => cursorOf(one) === searchParams.get("cursor")) + 1;
    const page = all.slice(start, start + Math.min(limit, maxPageSize));
    const nextCursor = start + page.length < all.length ? cursorOf(page.at(-1)) : undefined;
    response.end(JSON.stringify({ servers: page, metadata: { count: page.length, nextCursor } }));
  };
}
