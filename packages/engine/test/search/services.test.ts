import { install, installRegistryServer } from "@palm/engine";
import { expect, test } from "vitest";
import { described, mcpRegistry, said, searching, serve, skillsIndex } from "./support";

const NOTES = described("notes", "Keeps notes");
const json = (body) => (_, response) => response.end(JSON.stringify(body));

async function withServices(skills, registry, lines = "", sources = {}) {
  const world = searching(lines, sources);
  const [index, servers] = [await serve(skills), await serve(registry)];
  Object.assign(world.env, { PALM_SKILLS_API: index.url, PALM_MCP_REGISTRY: servers.url });
  return { ...world, index, servers };
}

test("the index's pointers join the catalogues' hits, once each, and know what is installed", async () => {
  const pointers = [
    { source: "acme/kit", name: "notes" },
    { source: "other/kit", name: "daily-notes", installs: 7 },
    { source: "docs.example.com", name: "site-notes" },
  ];
  const { context, home, find } = await withServices(
    skillsIndex(pointers),
    mcpRegistry([]),
    "catalogs: [acme/kit]",
    {
      "acme/kit": NOTES,
      "other/kit": described("daily-notes", "Daily"),
    },
  );
  await install(context, { source: "other/kit", names: ["daily-notes"] });
  home.write({ ".palm/cache": null });
  const { items } = await find("notes");
  expect(items).toMatchObject([
    { source: "acme/kit", foundIn: "catalog" },
    {
      foundIn: "skills-index",
      installs: 7,
      installed: true,
      install: "palm install other/kit skill:daily-notes",
    },
    { name: "site-notes", problem: expect.stringContaining("website") },
  ]);
  expect(items[2].install).toBeUndefined();
});

test("the registry is read to its last page, without deleted or older entries", async () => {
  const servers = [
    { name: "io.example/notes-a", status: "deprecated" },
    { name: "io.example/notes-b", status: "deleted" },
    { name: "io.example/notes", version: "0.9.0", description: "Old", isLatest: false },
    { name: "io.example/notes-c", remotes: [], packages: [{ registryType: "mcpb" }] },
    { name: "io.example/notes-d", remotes: [{ type: "sse", url: "https://other.example/" }] },
    { name: "io.example/notes", description: "Keeps notes" },
  ];
  const { find } = await withServices(
    skillsIndex([]),
    mcpRegistry(servers, 2),
    "policy: { servers: [mcp.example] }",
  );
  const result = await find("notes");
  expect(said(result)).toEqual([]);
  expect(result.items).toMatchObject([
    { kind: "mcp", description: "Keeps notes", install: "palm install mcp io.example/notes" },
    { name: "io.example/notes-d", forbidden: expect.stringContaining("other.example is not allowed") },
    { name: "io.example/notes-a", deprecated: true },
    { name: "io.example/notes-c", problem: expect.any(String) },
  ]);
});

test("a server from the registry counts as installed, under any name", async () => {
  const server = {
    name: "io.example/notes",
    version: "1.0.0",
    remotes: [{ type: "sse", url: "https://mcp.example/" }],
  };
  const list = mcpRegistry([server, { name: "io.other/notes" }]);
  const registry = (request, response) =>
    (request.url.includes("/versions/") ? json({ server }) : list)(request, response);
  const { context, find } = await withServices(skillsIndex([]), registry);
  await installRegistryServer(context, { name: "io.example/notes", as: "jot" });
  expect((await find("notes")).items).toMatchObject([
    { name: "io.example/notes", installed: true },
    { name: "io.other/notes", installed: false },
  ]);
});

test("only the words are sent, and nothing offline or for another kind", async () => {
  const { find, index, servers } = await withServices(
    skillsIndex([]),
    mcpRegistry([{ name: "io.example/review", description: "Reads code" }]),
  );
  expect((await find("code review")).items).toMatchObject([{ name: "io.example/review" }]);
  await find("secret", { offline: true });
  await find("secret", { kind: "agent" });
  expect(index.requests).toEqual(["/api/search?q=code+review&limit=20"]);
  expect(servers.requests.sort()).toEqual(
    ["code", "review"].map((word) => `/v0.1/servers?search=${word}&version=latest&limit=100`),
  );
});

test.each([
  ["is limiting requests (HTTP 429)", (_, response) => response.writeHead(429).end()],
  ["sent something that is not JSON", (_, response) => response.end("<html>")],
  ["sent a reply that is no list of results", json({ error: "moved" })],
  ["sent 1 result that palm cannot read", json({ skills: [7], servers: [null] })],
])("a service that %s is named, and the other hits still come", async (says, answer) => {
  const { find, index, servers } = await withServices(answer, answer, "catalogs: [acme/kit]", {
    "acme/kit": NOTES,
  });
  const result = await find("notes");
  expect(result).toMatchObject({ items: [{ source: "acme/kit" }], searched: 1 });
  expect(said(result)).toEqual([
    `The skills.sh index at ${index.url} ${says}. Its hits are missing.`,
    `The MCP registry at ${servers.url} ${says}. Its hits are missing.`,
  ]);
});

test("a silent service or catalogue is given up, and the pages that came are kept", async () => {
  const silent = await serve(() => {});
  const pages = mcpRegistry([{ name: "io.example/notes" }, { name: "io.example/notes-2" }], 1);
  const firstPage = (request, response) => request.url.includes("cursor") || pages(request, response);
  const { find, configureGit } = await withServices(
    () => {},
    firstPage,
    `catalogs: ["${silent.url}/kit.git"]`,
  );
  configureGit("protocol.http.allow", "always");
  const result = await find("notes");
  expect(result.items).toMatchObject([{ name: "io.example/notes" }]);
  expect(said(result)).toEqual([
    expect.stringMatching(/kit\.git was not searched\. It did not answer in time/),
    expect.stringMatching(/^The skills.sh index .* did not answer in time\. Its hits are missing/),
    expect.stringMatching(/^The MCP registry .* did not answer in time\. Some of its hits may be missing/),
  ]);
});

test("pages without an end are cut off", async () => {
  const endless = json({
    servers: [{ server: { name: "io.example/notes" } }],
    metadata: { nextCursor: "more" },
  });
  const result = await (await withServices(skillsIndex([]), endless)).find("notes");
  expect(result.total).toBe(1);
  expect(said(result)).toEqual([expect.stringContaining("has more than 30 pages")]);
});

test("a reply can put no option, path, second command or control character into a hit", async () => {
  const bad = ["notes; touch x", "notes\nrm x", "$(notes)", "--force", "notes*", "\u001b[2Jnotes"];
  const skills = [
    ...bad.map((skillId) => ({ source: "acme/kit", skillId })),
    ...[...bad.map((text) => `${text}/kit`), "../kit", "acme/..", "/tmp/kit", "ext::sh/x", "acme/kit#x"].map(
      (source) => ({ source, skillId: "notes" }),
    ),
  ];
  const usable = { version: "1.0.0", remotes: [{ type: "sse", url: "https://mcp.example/" }] };
  const servers = [
    ...bad.map((text) => ({ server: { name: `${text}/notes`, ...usable } })),
    {
      server: {
        name: "io.example/notes",
        description: "One\r\npalm install x\u001b]0;t\u0007\u202e",
        ...usable,
      },
    },
  ];
  const result = await (await withServices(json({ skills }), json({ servers }))).find("notes");
  expect(result.items).toMatchObject([
    {
      install: "palm install mcp io.example/notes",
      description: "One palm install x\\u{1b}]0;t\\u{7}\\u{202e}",
    },
  ]);
  expect(said(result)).toEqual([expect.stringContaining("17 results"), expect.stringContaining("6 results")]);
});
