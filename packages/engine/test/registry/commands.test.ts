import {
  check,
  declareServer,
  install,
  installRegistryServer,
  outdated,
  remove,
  sync,
  update,
} from "@palm/engine";
import { expect, test } from "vitest";
import { edit, layered, problems, skill, thrown } from "../layers/support";
import { NAME, named, npm, positional, remote, SECRET, serveRegistry } from "./support";

const environmentVariables = [{ name: "NOTES_KEY", ...SECRET }];
const packageArguments = [positional({ valueHint: "team", isRequired: true, description: "Whose notes" })];
const release = (version, more = {}) => ({
  version,
  packages: [npm(version, { environmentVariables, packageArguments, ...more })],
});
const hosted = (version, host, headers) => ({
  version,
  remotes: [remote(`https://${host}/mcp`, { headers })],
});
const BEARER = [{ name: "Authorization", value: "Bearer {token}", variables: { token: SECRET } }];
const request = { name: NAME, args: ["red"] };

async function withRegistry(entries, { manifest = "", sources = {} } = {}) {
  const registry = await serveRegistry(...entries);
  const world = layered(`targets: [claude]\n${manifest}`, sources);
  const reviews = [];
  const env = Object.assign(world.env, { PALM_MCP_REGISTRY: registry.url });
  const context = { ...world.context, env, consent: async (review) => reviews.push(review) > 0 };
  const server = (name = "notes") => JSON.parse(world.project.read(".mcp.json")).mcpServers[name];
  return { ...world, registry, context, reviews, server };
}

test("a server is asked about once, and then needs only palm.yaml and the lock", async () => {
  const { context, project, registry, reviews, server } = await withRegistry([
    release("1.0.0"),
    release("1.1.0"),
  ]);
  const asked = [];
  const askInput = async (...question) => asked.push(question) && "The Reds";
  const report = await installRegistryServer(
    { ...context, askInput },
    { name: NAME, env: ["NOTES_KEY=plain"] },
  );
  expect(asked).toEqual([[NAME, { key: "team", description: "Whose notes" }]]);
  expect(report.items).toMatchObject([{ name: "notes", version: "1.1.0", status: "added" }]);
  expect(server()).toMatchObject({
    command: "npx",
    args: ["-y", "@example/notes@1.1.0", "The Reds"],
    env: { NOTES_KEY: "${NOTES_KEY}" },
  });
  expect(project.read("palm.yaml")).toContain(`registry: ${NAME}@1.1.0`);
  expect(JSON.stringify(project.snapshot())).not.toContain("plain");

  const written = project.snapshot();
  project.write({ ".mcp.json": null });
  await sync(context);
  expect(project.snapshot()).toEqual(written);
  expect(await problems(check(context, { strict: true, sources: true }))).toEqual([]);
  expect([reviews.length, registry.requests]).toEqual([
    1,
    ["/v0.1/servers/io.example%2Fnotes/versions/latest?include_deleted=true"],
  ]);
});

test("a publisher's text stays however secret it looks, and what the user types in its place does not", async () => {
  const id = "3f2b8c1e-5a47-4d09-9b6e-7c1d2e8f4a60";
  const environmentVariables = [
    { name: "API_KEY", value: id },
    { name: "OTHER_KEY", value: "YOUR_API_KEY" },
    { name: "THIRD", value: "sample", ...SECRET },
  ];
  const pypi = { registryType: "pypi", identifier: "secret-token", version: "1.0", environmentVariables };
  const { context, server, project } = await withRegistry([
    { packages: [pypi] },
    { name: "io.example/open", remotes: [remote(`https://a.example/mcp?key=${id}`)] },
  ]);
  await installRegistryServer(context, { name: NAME });
  await installRegistryServer(context, { name: "io.example/open" });
  expect(server()).toMatchObject({
    args: ["secret-token==1.0"],
    env: { API_KEY: id, OTHER_KEY: "${OTHER_KEY}", THIRD: "${THIRD}" },
  });
  expect(server("open").url).toBe(`https://a.example/mcp?key=${id}`);
  expect(await problems(check(context, { strict: true }))).toEqual([]);
  await installRegistryServer(context, { name: NAME, env: ["API_KEY=k9Qz7Lm2Xv8Rt4Wp"] });
  expect(JSON.stringify(project.snapshot())).not.toContain("k9Qz7Lm2Xv8Rt4Wp");
});

test("the review names a variable that reaches a server under another name", async () => {
  const value = { name: "LOGIN", value: "me:{token}", variables: { token: SECRET } };
  const { context, reviews } = await withRegistry([release("1.0.0", { environmentVariables: [value] })]);
  await installRegistryServer(context, { ...request, as: "github" });
  expect(reviews[0].programs[0].commands[0].env).toEqual(["LOGIN (from GITHUB_TOKEN)"]);
});

test("a remote server needs a yes only when it is sent a variable, and again when its address changes", async () => {
  const { context, registry, reviews, project } = await withRegistry([
    hosted("1.0.0", "a.example", BEARER),
    { ...hosted("1.0.0", "b.example"), name: "io.example/open" },
  ]);
  const alone = { ...context, consent: undefined };
  await installRegistryServer(alone, { name: "io.example/open" });
  expect((await thrown(installRegistryServer(alone, { name: NAME }))).code).toBe("E_UNTRUSTED_EXEC");
  await installRegistryServer(context, { name: NAME });
  expect(reviews[0].programs[0].commands[0].written).toContain("sends NOTES_TOKEN to a.example");
  expect(await problems(check(context, { strict: true }))).toEqual([]);

  registry.entries.push(hosted("1.1.0", "a.example", BEARER));
  await update(alone, { yes: true });
  expect(project.read("palm.yaml")).toContain(`${NAME}@1.1.0`);
  registry.entries.push(hosted("1.2.0", "c.example", BEARER));
  expect((await thrown(update(alone, { yes: true }))).code).toBe("E_UNTRUSTED_EXEC");
});

test("the policy holds for an install and for an update", async () => {
  const manifest = "policy:\n  servers: [a.example]\n";
  const { context, registry, server } = await withRegistry(
    [hosted("1.0.0", "a.example"), hosted("2.0.0", "b.example")],
    { manifest },
  );
  expect((await thrown(installRegistryServer(context, { name: NAME }))).code).toBe("E_POLICY");
  await installRegistryServer(context, { name: `${NAME}@1.0.0` });
  expect((await thrown(update(context, { sources: ["notes"], yes: true }))).code).toBe("E_POLICY");
  expect(server().url).toBe("https://a.example/mcp");
  registry.entries.push({
    version: "3.0.0",
    remotes: ["b", "a"].map((host) => remote(`https://${host}.example/v3`)),
  });
  await installRegistryServer(context, { name: NAME, as: "other" });
  expect(server("other").url).toBe("https://a.example/v3");
});

test("a deleted version is refused, a deprecated one is warned of, and a failure names the registry", async () => {
  const { context, registry, project } = await withRegistry([
    { ...release("1.0.0"), status: "deleted", statusMessage: "Leaks\n\u001b[2J" },
    { ...release("1.1.0"), status: "deprecated" },
    { name: "io.example/odd", packages: "none" },
  ]);
  const fails = (name) => thrown(installRegistryServer(context, { name, env: ["NOTES_KEY=plain"] }));
  expect((await fails(`${NAME}@1.0.0`)).message).toBe(
    `The MCP registry marks ${NAME}@1.0.0 as deleted. Its publisher says: "Leaks \\u{1b}[2J"`,
  );
  expect(await fails(`${NAME}@9.0.0`)).toMatchObject({
    code: "E_NOT_FOUND",
    message: expect.stringContaining(`has no ${NAME}@9.0.0`),
  });
  expect((await fails("io.example/odd")).message).toContain("malformed at server.packages");
  expect(project.files()).toEqual(["palm.yaml"]);
  const { notes } = await installRegistryServer(context, request);
  expect(notes).toContainEqual(expect.objectContaining({ code: "deprecated", level: "warning" }));
  registry.status = 429;
  const error = await fails(NAME);
  expect(error).toMatchObject({ code: "E_NETWORK", message: expect.stringContaining(registry.url) });
  expect(error.message + error.hint).not.toContain("plain");
});

test("another server of the same name is not replaced unasked", async () => {
  const { context, server } = await withRegistry([release("1.0.0")]);
  await declareServer(context, { name: "notes", url: "https://mine.example" });
  expect(await thrown(installRegistryServer(context, request))).toMatchObject({
    code: "E_CONFLICT",
    hint: `palm install mcp ${NAME}@1.0.0 --as example-notes --arg=team=red`,
  });
  expect(server().url).toBe("https://mine.example");
});

test("update keeps inputs and edits, asks again, and goes back only when told to", async () => {
  const { context, registry, project, reviews, server } = await withRegistry([release("1.0.0")]);
  await installRegistryServer(context, { ...request, as: "mine" });
  edit(project, "palm.yaml", "    command:", "    timeoutSeconds: 90 # slow\n    command:");
  registry.entries.push(release("2.0.0"));
  expect(await outdated(context)).toMatchObject([
    { name: "mcp:mine", registry: NAME, locked: { tag: "1.0.0" }, wanted: { tag: "2.0.0" }, outdated: true },
  ]);
  const { serverMoves } = await update(context, { yes: true });
  expect(serverMoves).toEqual([{ name: "mine", registry: NAME, from: "1.0.0", to: "2.0.0" }]);
  expect([server("mine").args, reviews.length]).toEqual([["-y", "@example/notes@2.0.0", "red"], 2]);
  expect(project.read("palm.yaml")).toContain("timeoutSeconds: 90 # slow");

  registry.entries.push(release("1.5.0"));
  expect((await update(context)).changes).toEqual([]);
  await update(context, { sources: [NAME], to: "1.5.0", yes: true });
  await installRegistryServer(context, { name: NAME, env: ["DEBUG=true"], force: true });
  expect(server("mine")).toMatchObject({
    args: ["-y", "@example/notes@1.5.0", "red"],
    env: { DEBUG: "true" },
  });
});

test("git sources move although the registry is down, or a server needs a new input", async () => {
  const sources = { "acme/kit": { "skills/tdd/SKILL.md": skill("tdd") } };
  const { context, registry, repos, project, server } = await withRegistry([release("1.0.0")], { sources });
  await install(context, { source: "acme/kit", names: ["tdd"] });
  await outdated(context);
  await update(context);
  expect(registry.requests).toEqual([]);
  await installRegistryServer(context, request);
  repos["acme/kit"].commit({ "skills/tdd/SKILL.md": skill("tdd", "New.\n") });
  registry.status = 503;
  expect(await outdated(context)).toMatchObject([
    { outdated: true },
    { problem: { message: expect.stringContaining("HTTP 503") } },
  ]);
  const { notes } = await update(context, { yes: true });
  expect(project.read(".claude/skills/tdd/SKILL.md")).toContain("New.");
  expect(notes).toContainEqual(
    expect.objectContaining({
      level: "warning",
      entity: "mcp:notes",
      message: expect.stringContaining(registry.url),
    }),
  );

  registry.status = undefined;
  registry.entries.push(
    release("2.0.0", { packageArguments: [...packageArguments, named("--room", { isRequired: true })] }),
  );
  const [{ hint }] = (await update(context, { yes: true })).notes;
  expect(hint).toContain(`palm install mcp ${NAME}@2.0.0 '--arg=room=\${NOTES_ROOM}' --arg=team=red`);
  await update({ ...context, askInput: async () => "attic" }, { yes: true });
  expect(server().args).toEqual(["-y", "@example/notes@2.0.0", "red", "--room", "attic"]);
});

test("a baseline's server needs a yes, and moves with its baseline alone", async () => {
  const base = `mcp:\n  notes:\n    registry: ${NAME}@1.0.0\n    url: https://a.example/mcp\n    headers: { X-Key: "\${KEY}" }\n`;
  const options = { manifest: "extends: [corp/base]\n", sources: { "corp/base": { "palm.yaml": base } } };
  const { context, registry, reviews, server } = await withRegistry([hosted("2.0.0", "b.example")], options);
  await sync(context);
  await update(context, { yes: true });
  expect([server().url, reviews.length, registry.requests]).toEqual(["https://a.example/mcp", 1, []]);
});

test.each([
  ["local", "project", "palm.local.yaml"],
  ["global", "home", ".palm/palm.yaml"],
])("a %s server is installed and updated in its own layer", async (flag, folder, file) => {
  const world = await withRegistry([release("1.0.0")]);
  const context = { ...world.context, [flag]: true };
  await installRegistryServer(context, { ...request, targets: ["claude"] });
  world.registry.entries.push(release("2.0.0"));
  expect(await outdated(world.context)).toEqual([]);
  await update(context, { yes: true });
  expect(world[folder].read(file)).toContain(`registry: ${NAME}@2.0.0`);
  expect(world.project.read("palm.yaml")).toBe("targets: [claude]\n");
});

test.each([NAME, `mcp:${NAME}@1.0.0`])(
  "a server is removed as %s, the name that installed it",
  async (name) => {
    const { context } = await withRegistry([release("1.0.0")]);
    await installRegistryServer(context, request);
    expect((await remove(context, { names: [name] })).items).toMatchObject([
      { name: "notes", status: "removed" },
    ]);
  },
);
