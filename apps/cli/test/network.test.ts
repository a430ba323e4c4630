import { once } from "node:events";
import { renameSync } from "node:fs";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { refuses } from "./support/checks";
import { serveMirror } from "./support/git-server";
import { edit } from "./support/team";
import { skill, TRIO, withKit } from "./support/world";

const PASSWORD = ["open", "sesame"].join("-");

/** A port of our own that accepts connections and never answers. */
async function silentServer() {
  const sockets = [];
  const server = createServer((socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => {
    for (const socket of sockets) socket.destroy();
    server.close();
  };
  onTestFinished(stop);
  return { host: `127.0.0.1:${server.address().port}`, stop };
}

test("update over HTTP tells a missing login from a missing repository", async () => {
  const world = withKit(TRIO, "claude");
  const { project, kit, home } = world;
  const host = await serveMirror(world, `me:${PASSWORD}`);
  const login = (password) => home.write({ logins: `http://me:${password}@${host}\n` });
  world.configureGit("credential.helper", `store --file ${home.path}/logins`);
  login(PASSWORD);
  await project.ok("install", `http://${host}/acme/kit`, "tdd");
  kit.commit({ "skills/tdd/SKILL.md": skill("tdd", "Newer.\n") });
  await project.ok("update", "-y");
  expect(project.read(".claude/skills/tdd/SKILL.md")).toContain("Newer.");

  login("stale");
  expect((await refuses(project, "E_SOURCE", "update", "-y")).stderr).toMatch(/login/i);
  home.write({ logins: "" });
  expect((await refuses(project, "E_SOURCE", "outdated")).stderr).toMatch(/login/i);

  login(PASSWORD);
  renameSync(kit.path, `${kit.path}-away`);
  const { stderr } = await refuses(project, /E_SOURCE|E_NOT_FOUND/, "update", "-y");
  expect(stderr).toMatch(/not found/i);
  expect(stderr).not.toMatch(/needs a login/i);
  expect(stderr).not.toContain(PASSWORD);
});

test("update gives up on a silent server, and calls a closed port unreachable", async () => {
  const world = withKit(TRIO, "claude");
  const { project } = world;
  await project.ok("install", "acme/kit", "tdd");
  const { host, stop } = await silentServer();
  world.configureGit("protocol.http.allow", "always");
  edit(project, "palm.yaml", "acme/kit:", `acme/kit:\n    url: http://${host}/acme/kit`);

  const silent = await refuses(project, "E_NETWORK", "update", "-y", { env: { PALM_GIT_TIMEOUT: "1" } });
  expect(silent.stderr).toMatch(/answer|timed out/i);
  stop();
  expect((await refuses(project, "E_NETWORK", "update", "-y")).stderr).toMatch(/reach/i);
});
