import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { writeAll } from "../bench/fixtures.mjs";
import { createScratch } from "./scratch.mjs";

export const json = (value) => `${JSON.stringify(value, undefined, 2)}\n`;

export const page = (name, line = "") =>
  `---\nname: ${name}\ndescription: About ${name}\n${line}---\nDo ${name}.\n`;

/** Makes `acme/kit` hold these files for the scratch home below `root`. Gives a stream that makes the same commit anywhere. */
export function publish(root, files) {
  const entries = Object.entries(files).map(
    ([path, text]) => `M 644 inline ${path}\ndata ${text.length}\n${text}\n`,
  );
  const stream = `commit refs/heads/main\ncommitter palm <palm@example.com> 0 +0000\ndata 4\nAdd\n${entries.join("")}`;
  const cwd = createScratch(join(root, "source")).project;
  execFileSync("git", ["fast-import", "--quiet"], { cwd, env: { PATH: process.env.PATH }, input: stream });
  const config = `[url "${pathToFileURL(cwd)}"]\ninsteadOf = https://github.com/acme/kit.git\ninsteadOf = https://github.com/acme/kit\n`;
  writeAll(root, [["home/.gitconfig", config]]);
  return stream;
}
