import { expect, test } from "vitest";
import { contents, noteText } from "./support/checks";
import { configOf, json } from "./support/programs";
import { withKit } from "./support/world";

const URL = "https://docs.example/mcp";
const OURS = { type: "http", url: "https://ours.example/mcp", tools: ["*"] };
const HIDDEN = ".github/mcp.json";

const serversIn = (project) => configOf(project, ".mcp.json").mcpServers;
const install = (project) => project.ok("install", "mcp", "docs", "--url", URL, "--json");
const findings = async (project) =>
  (await project.ok("check", "--json")).json().items.map(({ code, fix }) => `${code}: ${fix}`);

function projectWith(files, targets = "claude,copilot") {
  const { project } = withKit({}, targets);
  project.write(files);
  return project;
}

test.each([
  ["copilot", { mcpServers: { ours: OURS } }],
  ["claude", { ours: OURS }],
])("for %s a new .mcp.json has the servers of %j, and goes with palm's last one", async (targets, file) => {
  const project = projectWith({ [HIDDEN]: json(file) }, targets);
  const before = contents(project);
  expect(noteText(await install(project), { level: "warning" })).toBe("");
  expect(serversIn(project)).toEqual({ ours: OURS, docs: { type: "http", url: URL } });
  await project.ok("check", "--strict");
  await project.ok("remove", "docs");
  expect(contents(project)).toEqual(before);
});

test("a server that is added later is copied by the next install, and an edited copy is never lost", async () => {
  const project = projectWith({});
  await install(project);
  project.write({ [HIDDEN]: json({ mcpServers: { ours: OURS } }) });
  expect(await findings(project)).toEqual(["hidden-file: palm install"]);
  await project.ok("install");
  expect(await findings(project)).toEqual([]);

  project.write({ ".mcp.json": project.read(".mcp.json").replace("ours.example", "moved.example") });
  await project.ok("install");
  expect(await findings(project)).toEqual([`hidden-file: Move the servers of ${HIDDEN} into .mcp.json.`]);
  await project.ok("remove", "docs");
  expect(serversIn(project)).toEqual({ ours: { ...OURS, url: "https://moved.example/mcp" } });
});

test.each([
  ["in a file that git ignores", { ".gitignore": `${HIDDEN}\n` }, OURS],
  ["with a secret", {}, { ...OURS, headers: { Authorization: "Bearer 4f9c2d7e81b3a6509d1e" } }],
])("a server %s is not copied, and a warning names it", async (_, files, ours) => {
  const project = projectWith({ ...files, [HIDDEN]: json({ mcpServers: { ours } }) });
  expect(noteText(await install(project), { code: "hidden-file" })).toContain(`ours in your ${HIDDEN}`);
  expect(Object.keys(serversIn(project))).toEqual(["docs"]);
});

test("the user's own .mcp.json hid the other file already, and gets no copy", async () => {
  const project = projectWith({ [HIDDEN]: json({ mcpServers: { ours: OURS } }), ".mcp.json": "{}\n" });
  await install(project);
  expect(Object.keys(serversIn(project))).toEqual(["docs"]);
  expect(await findings(project)).toEqual([]);
});
