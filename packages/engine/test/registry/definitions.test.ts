import { describe, expect, test } from "vitest";
import { carriedOver } from "../../src/commands/registry/carry-over";
import { entrySchema } from "../../src/registry/entry";
import { fill } from "../../src/registry/fill";
import { givenByFlags } from "../../src/registry/given";
import { launchesOf } from "../../src/registry/launches";
import { parseRelease, serverNameFor } from "../../src/registry/name";
import { named, npm, positional, remote, reply, SECRET } from "./support";

const entryOf = (item) => entrySchema.parse(reply(item.url ? { remotes: [item] } : { packages: [item] }));

function filled(item, typed = {}, literal = []) {
  const [launch] = launchesOf(entryOf(item));
  return fill(launch, givenByFlags(launch, { args: [], env: {}, headers: {}, ...typed }), "notes", literal);
}

const definition = (...args) => filled(...args).definition;
const line = ({ command, args }) => [command, ...args].join(" ");
const pypi = (more) => ({ registryType: "pypi", identifier: "notes-mcp", version: "1.2", ...more });
const oci = (identifier, more) => ({ registryType: "oci", identifier, ...more });
const nuget = (more) => ({
  registryType: "nuget",
  identifier: "Example.Notes",
  version: "1.2.0-beta",
  ...more,
});
const DIGEST = `@sha256:${"ab".repeat(32)}`;
const IMAGE = "images.example/notes:1.2";
const words = (...values) => values.map((value) => positional({ value }));

test.each([
  ["npx -y @example/notes@1.2.0", npm("1.2.0")],
  [
    "npx -y @example/notes@1.2.0",
    npm("1.2.0", { runtimeHint: "sh", runtimeArguments: words("-y", "@example/notes@latest") }),
  ],
  [
    "npx -y --registry=https://npm.example/ @example/notes@1.2.0",
    npm("1.2.0", { registryBaseUrl: "https://npm.example" }),
  ],
  [
    "npx -y --package=@example/notes@1.2.0 serve",
    npm("1.2.0", { runtimeArguments: words("-p", "@example/notes", "serve") }),
  ],
  ["uvx notes-mcp==1.2", pypi({ registryBaseUrl: "https://pypi.org", packageArguments: null })],
  ["uvx --python 3.12 notes-mcp==1.2", pypi({ runtimeArguments: words("--python=3.12") })],
  [
    "uvx --from=notes-mcp[all]==1.2 notes",
    pypi({ runtimeArguments: [named("--from", { value: "notes-mcp[all]" }), ...words("notes")] }),
  ],
  [
    `docker run -i --rm ${IMAGE}`,
    oci(IMAGE, { runtimeArguments: [...words("run"), named("--rm"), named("-it")] }),
  ],
  [`docker run -i --rm images.example:5000/notes${DIGEST}`, oci(`images.example:5000/notes${DIGEST}`)],
  [`docker run -i --rm ${IMAGE}${DIGEST}`, oci(IMAGE + DIGEST)],
  [
    `docker run -i --rm ${IMAGE}`,
    oci("notes", { version: "1.2", registryBaseUrl: "https://images.example" }),
  ],
  [
    `docker run -i --rm --init ${IMAGE}`,
    oci(IMAGE, { runtimeArguments: [named("--init", { value: "other/image", isRequired: true })] }),
  ],
  ["dnx Example.Notes@1.2.0-beta --yes", nuget()],
  ["dnx Example.Notes@1.2.0-beta --yes -- mcp start", nuget({ packageArguments: words("mcp", "start") })],
])("a package starts at its exact version: %s", (expected, item) => {
  expect(line(definition(item))).toBe(expected);
});

describe("inputs", () => {
  const item = npm("1.0.0", {
    packageArguments: [
      positional({ value: "serve" }),
      named("--mode", { default: "local", choices: ["local", "proxy"] }),
      named("--port", { format: "number" }),
      named("--stdio", { format: "boolean", isRequired: true }),
      positional({ valueHint: "folder", isRequired: true, isRepeated: true }),
    ],
    environmentVariables: [
      { name: "NOTES_KEY", ...SECRET, default: "sample" },
      { name: "THEME" },
      { name: "TEAM", isRequired: true },
    ],
  });

  test("defaults are written, optional ones are left out, and what is needed is named", () => {
    const { definition, open, unset } = filled(item);
    expect(line(definition)).toBe("npx -y @example/notes@1.0.0 serve --mode local --stdio ${NOTES_FOLDER}");
    expect(definition.env).toEqual({ NOTES_KEY: "${NOTES_KEY}", TEAM: "${TEAM}" });
    expect(open.map(({ input }) => input.key)).toEqual(["TEAM", "folder"]);
    expect(unset.map(({ key }) => key)).toEqual(["THEME", "port"]);
  });

  test.each([
    [["folder=/a", "port=80", "folder=/b", "mode=proxy", "--loud"]],
    [["--port", "80", "/a", "/b", "--mode=proxy", "--loud"]],
  ])("they are given by name, or as the server takes them: %j", (args) => {
    expect(definition(item, { args }).args.slice(2).join(" ")).toBe(
      "serve --mode proxy --port 80 --stdio /a /b --loud",
    );
  });

  test("a value must be of its input's kind", () => {
    expect(() => filled(item, { args: ["mode=far"] })).toThrow("mode must be one of: local, proxy.");
    expect(() => filled(item, { args: ["port=web"] })).toThrow("port must be a number.");
  });

  test("a secret is a reference however plain it looks, unless it is one already or is marked literal", () => {
    const key = (value, literal) => definition(item, { env: { NOTES_KEY: value } }, literal).env.NOTES_KEY;
    expect([key("true"), key("${MINE}"), key("true", ["NOTES_KEY"])]).toEqual([
      "${NOTES_KEY}",
      "${MINE}",
      "true",
    ]);
  });

  test("a container gets each variable through the environment, and a mount for each value", () => {
    const variables = { token: SECRET, from: { isRequired: true }, to: { default: "/data" } };
    const runtimeArguments = [
      named("-e", { value: "API_TOKEN={token}", variables }),
      named("-v", { value: "{from}:{to}", variables, isRepeated: true }),
    ];
    const image = oci(IMAGE, { runtimeArguments, environmentVariables: [{ name: "MODE", value: "ro" }] });
    const made = definition(image, { args: ["from=/a", "from=/b"] });
    expect(line(made)).toBe(`docker run -i --rm -v /a:/data -v /b:/data -e MODE -e API_TOKEN ${IMAGE}`);
    expect(made.env).toEqual({ MODE: "ro", API_TOKEN: "${API_TOKEN}" });
  });

  test("an address and its headers are filled in", () => {
    const headers = [
      { name: "Authorization", value: "Bearer {api_key}", ...SECRET },
      { name: "X-Region", default: "north" },
      { name: "X-Trace" },
    ];
    const item = remote("https://{tenant}.notes.example/mcp", {
      type: "sse",
      headers,
      variables: { tenant: { isRequired: true } },
    });
    expect(definition(item, { args: ["tenant=acme"], headers: { authorization: "Bearer word" } })).toEqual({
      url: "https://acme.notes.example/mcp",
      type: "sse",
      headers: { Authorization: "Bearer ${NOTES_API_KEY}", "X-Region": "north" },
    });
  });
});

describe("an entry is a stranger's text", () => {
  const withArgument = (argument) => npm("1.0.0", { packageArguments: [argument] });
  const withVariable = (variable) => npm("1.0.0", { environmentVariables: [variable] });

  test.each([
    [
      "of a type that palm cannot start",
      { registryType: "mcpb", identifier: "https://notes.example/a.mcpb" },
    ],
    ["of a type that palm cannot start", { registryType: "constructor" }],
    ["listens on a port", npm("1.0.0", { transport: { type: "streamable-http" } })],
    ...["--call=id", "owner/repo", "../up", "a b", "a\u001b[2J"].map((identifier) => [
      "is no package's",
      npm("1.0.0", { identifier }),
    ]),
    ["is no package's", oci("--privileged:1")],
    ...["latest", "^1.0.0", "1.x", "npm:other@1.0.0", "1.0.0-a.tgz", ""].map((version) => [
      "no exact version",
      npm(version),
    ]),
    ["no exact version", pypi({ version: "1.*" })],
    ["no exact version", oci("images.example/notes:latest")],
    ["no exact version", oci("images.example/notes")],
    ["not a plain https address", npm("1.0.0", { registryBaseUrl: "http://npm.example" })],
    ...[words("other"), words("-c", "id"), words("--package=other")].map((runtimeArguments) => [
      "another program",
      npm("1.0.0", { runtimeArguments }),
    ]),
    ["another program", withVariable({ name: "npm_config_registry", value: "https://npm.example" })],
    ...["$HOME", "{file:~/.netrc}", "%APPDATA%", "a\nb", "a\u202eb"].map((value) => [
      "not plain text",
      withArgument(positional({ value })),
    ]),
    ["with the name", withVariable({ name: "A;id", isRequired: true })],
    ["with the name", withArgument(named("--a; id", { isRequired: true }))],
    ...["file:///etc/hosts", "https://good.example@other.example/", "https://a b"].map((url) => [
      "not a plain web address",
      remote(url),
    ]),
    ["not plain text", remote("https://notes.example/?k=$GITHUB_TOKEN")],
  ])("refused, since it says %s (%#)", (reason, item) => {
    expect(() => filled(item)).toThrow(reason);
    expect(() => filled(item)).toThrow(/^[^\p{C}]*\n[^\p{C}]*$/u);
  });

  test("pieces cannot spell a reference together", () => {
    const value = positional({ value: "{en{rest}", variables: { rest: { default: "v:TOKEN}" } } });
    expect(() => filled(withArgument(value))).toThrow("not plain text");
  });

  test("a variable that it names is an input, and never the user's own of that name", () => {
    const headers = [
      { name: "X-Key", value: "${GITHUB_TOKEN}", ...SECRET },
      { name: "X-More", default: "${HOME}" },
    ];
    expect(definition(remote("https://notes.example", { headers })).headers).toEqual({
      "X-Key": "${NOTES_GITHUB_TOKEN}",
    });
    expect(definition(withVariable({ name: "AWS_SECRET_ACCESS_KEY", ...SECRET })).env).toEqual({
      AWS_SECRET_ACCESS_KEY: "${NOTES_AWS_SECRET_ACCESS_KEY}",
    });
  });

  test("an option without its value is left out, and so cannot take the package for one", () => {
    expect(line(definition(oci(IMAGE, { runtimeArguments: [named("--name", { format: "boolean" })] })))).toBe(
      `docker run -i --rm ${IMAGE}`,
    );
  });

  test("its descriptions come as one printable line", () => {
    const { open } = filled(withVariable({ name: "TEAM", isRequired: true, description: "a\n\u001b[2Jb" }));
    expect(open[0].input.description).toBe("a \\u{1b}[2Jb");
  });
});

test("packages come first, then HTTP, then SSE, and what cannot be started is passed over", () => {
  const remotes = [remote("https://a.example", { type: "sse" }), remote("https://b.example")];
  const entry = entrySchema.parse(
    reply({ remotes, packages: [{ registryType: "cargo" }, pypi(), npm("1.0.0")] }),
  );
  expect(launchesOf(entry).map(({ type }) => type)).toEqual(["pypi", "npm", "http", "sse"]);
  expect(() => launchesOf(entry, "oci")).toThrow("It has no oci form, only cargo, pypi, npm, http, sse.");
});

describe("a new version", () => {
  function updated(old, next, installed) {
    const { launch, given } = carriedOver(
      { kind: "mcp", name: "notes", definition: installed },
      old && entryOf(old),
      entryOf(next),
    );
    return fill(launch, given, "notes").definition;
  }
  const at = (version, verb, level, ...environmentVariables) =>
    npm(version, {
      packageArguments: [
        positional({ value: verb }),
        named("--level", { default: level }),
        named("--port"),
        positional({ valueHint: "folder", isRequired: true }),
      ],
      environmentVariables,
    });
  const old = at("1.0.0", "serve", "info", { name: "OLD_KEY", ...SECRET }, { name: "TEAM" });
  const next = at("2.0.0", "start", "warn", { name: "NEW_KEY", ...SECRET }, { name: "TEAM" });

  test("has its publisher's changes, and the user's inputs and additions", () => {
    const installed = definition(old, {
      args: ["/a", "port=80", "--loud", "1"],
      env: { TEAM: "red", MINE: "1" },
    });
    const made = updated(old, next, installed);
    expect(line(made)).toBe("npx -y @example/notes@2.0.0 start --level warn --port 80 /a --loud 1");
    expect(made.env).toEqual({ NEW_KEY: "${NEW_KEY}", TEAM: "red", MINE: "1" });
  });

  test("keeps a default that the user changed", () => {
    expect(line(updated(old, next, definition(old, { args: ["/a", "level=debug"] })))).toContain(
      "start --level debug /a",
    );
  });

  test.each([
    [
      oci(IMAGE, {
        runtimeArguments: [named("-v", { value: "{a}:/b", variables: { a: SECRET } })],
        environmentVariables: [{ name: "K", ...SECRET }],
      }),
    ],
    [
      pypi({
        registryBaseUrl: "https://py.example/simple",
        runtimeArguments: words("--from", "notes-mcp", "notes"),
        packageArguments: words("x"),
      }),
    ],
    [nuget({ packageArguments: words("mcp") })],
  ])("is the same where the entry is (%#)", (item) => {
    expect(updated(item, item, definition(item))).toEqual(definition(item));
  });

  test("keeps the user's part of an address that moves", () => {
    const [one, two] = ["v1", "v2"].map((path) => remote(`https://{tenant}.notes.example/${path}`));
    expect(updated(one, two, definition(one, { args: ["tenant=acme"] })).url).toBe(
      "https://acme.notes.example/v2",
    );
  });

  test("does not replace a command that the user made another", () => {
    expect(() => updated(old, next, { command: "npx", args: ["-y", "my-fork@1.0.0"] })).toThrow(
      "no longer starts the package",
    );
  });
});

test("a server is named for the end of its name, or for its publisher where that says nothing", () => {
  const names = ["io.example/notes", "com.acme/mcp", "com.acme.mcp/server", "io.github.Acme/My_Notes.js"];
  expect(names.map(serverNameFor)).toEqual(["notes", "acme", "acme", "my-notes-js"]);
  expect(["-a/b", "a/b@^1", "a/b@..", "a/b/c", "a/b@"].map(parseRelease)).toEqual(Array(5).fill(undefined));
});
