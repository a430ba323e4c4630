import { expect, test } from "vitest";
import { allowing, configOf, GATE, json } from "./support/programs";
import { screenOf } from "./support/screen";
import { withKit } from "./support/world";

const SETTINGS = ".claude/settings.json";

test("a setting that switches an installed hook off is a warning, which fails check --strict", async () => {
  const { project } = withKit(GATE, "claude");
  await allowing(project, "install", "acme/kit", "hook:gate");
  await project.ok("check", "--strict");
  project.write({ [SETTINGS]: json({ ...configOf(project, SETTINGS), disableAllHooks: true }) });
  expect(screenOf(await project.palm("check"))).toMatchInlineSnapshot(`
    "exit 0
    --- stdout
    Checked 1 entry: no errors, 1 warning.
    --- stderr
    ! hook-off hook:gate (claude): It is switched off for Claude Code by disableAllHooks in .claude/settings.json.
      fix: Take disableAllHooks out of .claude/settings.json.
      or add to palm.yaml:
        accept: [{ code: hook-off, entry: "hook:gate" }]
    "
  `);

  const strict = await project.palm("check", "--strict", "--json");
  expect(strict.code).toBe(1);
  expect(strict.json().items).toMatchObject([{ code: "hook-off", target: "claude", path: SETTINGS }]);
});
