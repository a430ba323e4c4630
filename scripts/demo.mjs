// Installs examples/team-kit into a scratch project, which stays behind to be looked at.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createScratch, filesIn, temporaryFolder } from "./lib/scratch.mjs";

const KIT = fileURLToPath(new URL("../examples/team-kit", import.meta.url));

const INSTALL_PROGRAMS = "install ./team-kit hook:no-force-push mcp:todos";

const SHOWN = ["palm.yaml", ".cursor/rules/tests.mdc", "AGENTS.md"];

const { project, palm } = createScratch(temporaryFolder("palm-demo-"));
// A folder source must be inside the project, so that a clone has it too.
cpSync(KIT, join(project, "team-kit"), { recursive: true });

function show(command) {
  console.log(`$ palm ${command}`);
  palm(command.split(" "), { stdio: ["ignore", "inherit", "inherit"] });
  console.log();
}

/** Without a terminal palm prints the review and stops. Gives the command that it offers for consent. */
function showReview(command) {
  console.log(`$ palm ${command}`);
  try {
    palm(command.split(" "), { stdio: ["ignore", "inherit", "pipe"] });
  } catch (error) {
    const allowed = /^ +then: +palm (.+)$/m.exec(error.message)?.[1];
    if (!allowed) throw error;
    console.log(error.message.slice(error.message.indexOf("\n") + 1));
    return allowed;
  }
  throw new Error(`palm ${command} did not ask for consent`);
}

show("init --target claude,codex,copilot,cursor,gemini,opencode");
show("install ./team-kit --all");
show(showReview(INSTALL_PROGRAMS));
show("describe reviewer");
show("install");
for (const path of SHOWN) console.log(`$ cat ${path}\n${readFileSync(join(project, path), "utf8")}`);

const written = filesIn(project).filter((path) => !path.startsWith("team-kit/"));
console.log(`palm wrote ${written.length} files:\n${written.map((path) => `  ${path}\n`).join("")}`);
console.log(`The project is in ${project}`);
