// Installs examples/team-kit into a scratch project, which stays behind to be looked at.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createScratch, filesIn, temporaryFolder } from "./lib/scratch.mjs";

const KIT = fileURLToPath(new URL("../examples/team-kit", import.meta.url));

const COMMANDS = [
  "init --target claude,codex,copilot,cursor,gemini,opencode",
  "install ./team-kit --all",
  "describe reviewer",
  "install",
];

const SHOWN = ["palm.yaml", ".cursor/rules/tests.mdc", ".github/instructions/tests.instructions.md"];

const { project, palm } = createScratch(temporaryFolder("palm-demo-"));
// A folder source must be inside the project, so that a clone has it too.
cpSync(KIT, join(project, "team-kit"), { recursive: true });

for (const command of COMMANDS) {
  console.log(`$ palm ${command}`);
  palm(command.split(" "), { stdio: ["ignore", "inherit", "inherit"] });
  console.log();
}
for (const path of SHOWN) console.log(`$ cat ${path}\n${readFileSync(join(project, path), "utf8")}`);

const written = filesIn(project).filter((path) => !path.startsWith("team-kit/"));
console.log(`palm wrote ${written.length} files:\n${written.map((path) => `  ${path}\n`).join("")}`);
console.log(`The project is in ${project}`);
