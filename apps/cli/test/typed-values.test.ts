import { describe, expect, test } from "vitest";
import { manifestOf, refuses } from "./support/checks";
import { allowing, configOf, consentLines, fireAll, group, json, servers } from "./support/programs";
import { screenOf } from "./support/screen";
import { edit } from "./support/team";
import { skill, withKit } from "./support/world";

const URL = "https://docs.example/mcp";
const HEX = "9f3c1a7be2d04c68a5b1e07d3f92c846";
const WORD = "swordfish";

const serverIn = (project, name) => configOf(project, ".mcp.json").mcpServers[name];
const traces = (project, ...results) =>
  JSON.stringify(project.snapshot()) + results.map(({ output }) => output).join();

describe("what is typed", () => {
  test("reaches no file, review or hint, and the user learns what to export", async () => {
    const { project } = withKit({}, "claude,codex");
    const flags = ["--command", `db -p ${WORD} ${HEX}`, "--env", `WIFI=${WORD}`, "--env", "LOG=debug"];
    const asked = await refuses(project, "E_UNTRUSTED_EXEC", "install", "mcp", "db", ...flags);
    const done = await project.paste(consentLines(asked).allow);

    expect(traces(project, asked, done)).not.toMatch(new RegExp(`${WORD}|${HEX}`));
    expect(serverIn(project, "db")).toMatchObject({
      args: ["-p", "${DB_PASSWORD}", "${DB_KEY}"],
      env: { WIFI: "${WIFI}", LOG: "debug" },
    });
    expect(screenOf(done)).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      This install adds 1 program that will run on your machine.
        1. mcp db  from palm.yaml  (working tree)
           stdio  db -p '\${DB_PASSWORD}' '\${DB_KEY}'
             env: WIFI, LOG (literal)
      + mcp  db  palm.yaml  .codex/config.toml, .mcp.json
      i mcp:db: Now trusted at sha256:[HASH], as allowed by --allow-exec.
      i mcp:db: Set these where the harness starts:
        export DB_KEY=…
        export DB_PASSWORD=…
        export WIFI=…
      1 added. 4 files changed.
      i codex: Loads once you trust the project in the harness.
      "
    `);
    await project.ok("check", "--strict");
  });

  test("is written as it is with --literal, by the printed line and by a clone's install", async () => {
    const { project } = withKit({}, "claude,codex");
    const env = { API_KEY: "pay$DAY", MAPS: ["AIza", "Zq7Lw2Xv9Rt4Kb8Nm3Pc6Yd1Hf5Js0Ga2Ue"].join("") };
    const flags = Object.entries(env).flatMap(([name, value]) => [
      "--env",
      `${name}=${value}`,
      "--literal",
      name,
    ]);
    const asked = await refuses(
      project,
      "E_UNTRUSTED_EXEC",
      "install",
      "mcp",
      "db",
      "--command",
      "db",
      ...flags,
    );
    expect((await project.paste(consentLines(asked).allow)).code).toBe(0);
    await project.write({ ".mcp.json": null, ".codex": null }).ok("install");

    expect(serverIn(project, "db").env).toEqual(env);
    expect(asked.output + project.read("palm.lock.yaml")).not.toContain(env.MAPS);
    await project.ok("check", "--strict");
  });

  test("--literal takes only a name, and does not echo a value", async () => {
    const { project } = withKit({}, "claude");
    const result = await refuses(
      project,
      "E_USAGE",
      "install",
      "mcp",
      "docs",
      "--url",
      URL,
      "--literal",
      `A=${WORD}`,
    );
    expect(result.output).not.toContain(WORD);
  });

  test("a way to log in and the name of a key file stay, also on the next install", async () => {
    const { project } = withKit({}, "claude");
    const args = ["--auth", "interactive", "--credentials", "credentials.json"];
    const flags = ["--command", `db ${args.join(" ")}`, "--env", "GOOGLE_APPLICATION_CREDENTIALS=sa.json"];
    await allowing(project, "install", "mcp", "db", ...flags);
    await project.write({ ".mcp.json": null }).ok("install");
    expect(serverIn(project, "db")).toMatchObject({
      args,
      env: { GOOGLE_APPLICATION_CREDENTIALS: "sa.json" },
    });
    await project.ok("check", "--strict");

    edit(project, ".mcp.json", "interactive", WORD);
    await allowing(project, "adopt", "db");
    expect(traces(project)).not.toContain(WORD);
  });

  test("an imported URL loses its code", async () => {
    const { project } = withKit({}, "claude");
    project.write({ "agents.toml": `version = 1\n[[mcp]]\nname = "docs"\nurl = "${URL}?code=${WORD}"\n` });
    expect(screenOf(await project.ok("import"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      + mcp  docs  palm.yaml  .mcp.json
      i mcp:docs: Wrote a reference to DOCS_CODE in place of a value that may be private. --literal <name> writes one as it is.
      i mcp:docs: Set these where the harness starts:
        export DOCS_CODE=…
      1 added. 3 files changed.
      agents.toml is unchanged. Stop using its tool here, or both will write the same files.
      "
    `);
    expect(serverIn(project, "docs").url).toBe(`${URL}?code=\${DOCS_CODE}`);
  });
});

describe("a likely secret that stands in palm.yaml", () => {
  const standing = async () => {
    const { project } = withKit({}, "claude");
    const server = `{ command: db, args: [${HEX}], env: { DB_PW: ${WORD}, GREETING: welcome } }`;
    await allowing(project.write({ "palm.yaml": `targets: [claude]\nmcp:\n  db: ${server}\n` }), "install");
    return project;
  };

  test("is installed as before, and fails only a strict check, until it is a reference", async () => {
    const project = await standing();
    expect(serverIn(project, "db")).toMatchObject({ args: [HEX], env: { DB_PW: WORD } });
    const warned = await project.ok("check");
    expect(screenOf(warned)).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      Checked 1 entry: no errors, 1 warning.
      --- stderr
      ! secret mcp:db: palm.yaml seems to hold a secret in the server "db": DB_KEY, DB_PW.
        fix: In palm.yaml, write \${DB_KEY}, \${DB_PW} in its place, and revoke it if it was ever committed. If it is no secret, add literal: [DB_KEY, DB_PW] to the server. Then run palm install.
      "
    `);
    expect((await project.palm("check", "--strict")).code).toBe(1);

    edit(project, "palm.yaml", HEX, '"${DB_KEY}"');
    edit(project, "palm.yaml", WORD, '"${DB_PW}"');
    const review = await project.ok("install", "--dry-run", "--review");
    await allowing(project, "install");
    await project.ok("check", "--strict");
    expect(traces(project, warned, review)).not.toMatch(new RegExp(`${WORD}|${HEX}`));
  });

  test("passes a strict check once it is listed as literal", async () => {
    const project = await standing();
    edit(project, "palm.yaml", "command: db,", "command: db, literal: [DB_PW, DB_KEY],");
    await project.ok("install");
    await project.ok("check", "--strict");
  });
});

describe("what is adopted", () => {
  const docs = { type: "http", url: URL, headers: { "X-Region": "north", "X-Team": WORD } };

  test("keeps a plain setting from a tracked file, and what --literal names", async () => {
    const { project } = withKit({}, "claude");
    await project.write(servers({ docs })).ok("adopt", "docs", "--literal", "X-Team");
    expect(manifestOf(project).mcp.docs).toEqual({ url: URL, headers: docs.headers, literal: ["X-Team"] });
  });

  test("keeps neither from a file that is the user's alone", async () => {
    const { project, home } = withKit({}, "claude");
    home.write({ ".claude.json": json({ projects: { [project.path]: { mcpServers: { docs } } } }) });
    await project.ok("adopt", "docs");
    expect(serverIn(project, "docs").headers).toEqual({
      "X-Region": "${DOCS_REGION}",
      "X-Team": "${DOCS_TEAM}",
    });
  });

  test("keeps the values that an edited server had from its source", async () => {
    const { project } = withKit(servers({ docs }), "claude");
    await project.ok("install", "acme/kit", "docs");
    edit(project, ".mcp.json", "/mcp", "/v2");
    await project.ok("adopt", "docs");
    expect(serverIn(project, "docs")).toEqual({ ...docs, url: "https://docs.example/v2" });
  });

  test("a private hook's command and environment get references, and run as before", async () => {
    const world = withKit({}, "claude");
    const command = `mkdir -p logs && DB_PW=${WORD} sh -c 'echo $DB_PW $WIFI_PW ${HEX}' && echo "?code=${WORD}&$LOG"`;
    const hooks = { Stop: [group(command, { name: "tell", env: { WIFI_PW: WORD, LOG: "debug" } })] };
    world.project.write({ ".claude/settings.local.json": json({ hooks }) });
    const result = await allowing(world.project, "adopt", "hook:tell");

    expect(traces(world.project, result)).not.toMatch(new RegExp(`${WORD}|${HEX}`));
    const set = { DB_PW: "a", WIFI_PW: "b", TELL_KEY: "c", TELL_CODE: "d" };
    for (const name of Object.keys(set)) expect(result.output).toContain(`export ${name}=`);
    expect(await fireAll({ ...world, env: { ...world.env, ...set } }, "claude")).toEqual([
      "a b c\n?code=d&debug",
    ]);
  });
});

describe("what is only shown", () => {
  test("diff and --review hide what was pasted into a server, a hook and a skill", async () => {
    const kit = {
      ...servers({ db: { command: "db", env: { API_KEY: "${API_KEY}", GREETING: "welcome" } } }),
      "hooks/gate/hooks.json": json({ hooks: { Stop: [group("notify")] } }),
      "skills/tdd/SKILL.md": skill("tdd"),
    };
    const { project } = withKit(kit, "copilot");
    await allowing(project, "install", "acme/kit", "db", "gate", "tdd");
    edit(project, ".mcp.json", '"${API_KEY}"', `"${WORD}", "WIFI": "${WORD}"`);
    edit(project, ".github/hooks/gate.json", ' notify"', ` notify -p ${WORD}", "env": { "WIFI": "${WORD}" }`);
    project.write({
      ".agents/skills/tdd/SKILL.md": skill("tdd", `Call ${URL}?code=${WORD} first.\n`),
      ".agents/skills/tdd/settings.sh": `export WIFI=${WORD}\n`,
    });

    for (const args of [["diff"], ["diff", "--json"], ["install", "--force", "--dry-run", "--review"]]) {
      const { output } = await project.palm(...args);
      expect(output).not.toContain(WORD);
      for (const shown of ["API_KEY", "<redacted>", "welcome", "notify -p", "first."])
        expect(output).toContain(shown);
    }
  });

  test("diff, --review and scan hide a pasted -P and a query's key", async () => {
    const { project } = withKit(
      servers({ db: { command: "db", args: ["go"] }, docs: { url: URL } }),
      "claude",
    );
    await allowing(project, "install", "acme/kit", "db", "docs");
    edit(project, ".mcp.json", '"go"', '"go", "-P", "hunter3x"');
    edit(project, ".mcp.json", URL, `${URL}?k=hunter4x`);
    project.write({
      ".cursor/mcp.json": project.read(".mcp.json").replace('"db":', '"a":').replace('"docs":', '"b":'),
    });
    for (const args of [["diff"], ["install", "--force", "--dry-run", "--review"], ["scan"]]) {
      const { output } = await project.palm(...args);
      expect(output).not.toContain("hunter");
      expect(output).toContain("?k=<redacted>");
    }
  });

  test("scan and check hide a secret in an argument or a URL", async () => {
    const { project } = withKit({}, "claude");
    await project.ok("install");
    project.write({
      ...servers({
        db: { command: "db", args: [HEX, "-p", WORD] },
        docs: { url: `${URL}/${HEX}?code=${WORD}` },
      }),
      ".claude/settings.json": json({ hooks: { Stop: [group(`notify -p ${WORD} ${HEX}`)] } }),
    });
    for (const args of [["scan"], ["scan", "--json"], ["check"]]) {
      const { output } = await project.ok(...args);
      expect(output).not.toMatch(new RegExp(`${WORD}|${HEX}`));
      expect(output).toContain("notify -p");
    }
  });
});
