import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { pi } from "./drivers/pi.js";
import { REMOTE_SERVER, SECRETS } from "./fixtures/kits.js";
import { ECHO_SERVERS, FILTERS, filteredSkills, LITERALS, literalServers } from "./fixtures/pi.js";
import { type Mock, startMock } from "./mock/server.js";
import { writeFiles } from "./support/files.js";
import { isSkipped } from "./support/installs.js";
import { createMachine, type Machine, SCOPES } from "./support/machine.js";
import { runSession, type Session } from "./support/session.js";

describe.skipIf(isSkipped(pi))("pi", () => {
  let mock: Mock;
  let machine: Machine;
  let session: Session;

  beforeAll(async () => {
    mock = await startMock();
  });

  afterAll(() => mock?.close());

  describe.for(SCOPES)("$scope scope", ({ flags }) => {
    const servers = [...ECHO_SERVERS, REMOTE_SERVER];

    beforeAll(async () => {
      machine = await createMachine(literalServers(`${mock.url}/mcp`));
      await machine.install("--target", pi.id, ...flags);
      session = await runSession(pi, machine, mock, { servers });
    });

    afterAll(() => machine?.dispose());

    test.for(LITERALS)("passes on $what as it is", ({ key, value }) => {
      expect(session.marks("plain_echo")).toMatchObject([{ env: { [key]: value } }]);
      expect(session.marks("wrapped_echo")).toMatchObject([{ env: { [key]: value } }]);
      expect(new Set(session.headers.map((headers) => headers[key.toLowerCase()]))).toEqual(new Set([value]));
    });

    test("fills in a variable in an argument, and leaves a bare $ alone", () => {
      const args = [`--token=${SECRETS.LIVE_STDIO_TOKEN}`, "costs $5"];
      expect(session.marks("wrapped_echo")).toMatchObject([{ args }]);
    });

    describe("after disable", () => {
      let after: Session;

      beforeAll(async () => {
        await machine.palm("disable", "skill:live-off", "mcp:live-wrapped", ...flags);
        after = await runSession(pi, machine, mock, { servers });
      });

      test("shows the model only the other skill", () => {
        expect([session, after].map(({ first }) => first.count("CANARY_SKILL_OFF"))).toEqual([1, 0]);
        expect(after.first.count("CANARY_SKILL_ON")).toBe(1);
      });

      test("starts only the other server", () => {
        expect([session, after].map(({ marks }) => marks("wrapped_echo").length)).toEqual([1, 0]);
        expect(after.last.count("CALLED_plain_echo")).toBe(1);
      });
    });
  });

  describe("filters in the `skills` setting", () => {
    let scanned: { name: string; enabled: boolean }[];

    beforeAll(async () => {
      machine = await createMachine({ "README.md": "" });
      writeFiles(machine.project, filteredSkills("project"));
      writeFiles(machine.home, filteredSkills("global"));
      session = await runSession(pi, machine, mock, {});
      const scans = SCOPES.map(({ flags }) => machine.palm("scan", "--target", pi.id, "--json", ...flags));
      scanned = (await Promise.all(scans)).flatMap(({ stdout }) => JSON.parse(stdout).items);
    });

    afterAll(() => machine?.dispose());

    test.for(FILTERS)("palm scan and the harness agree on $what", ({ name, isOn }) => {
      expect({
        harness: session.first.count(`<name>${name}</name>`) > 0,
        palm: scanned.find((item) => item.name === name)?.enabled,
      }).toEqual({ harness: isOn, palm: isOn });
    });
  });
});
