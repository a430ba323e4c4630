import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { isMainThread, Worker, workerData } from "node:worker_threads";
import { mcpRegistry, skillsIndex } from "../lib/search-services.mjs";

const ENTRIES = 5000;
const TOPICS = "postgres terraform react docker kotlin billing logging graphql android spark".split(" ");
const JOBS = "review testing migration deploy tuning audit docs".split(" ");

const nameOf = (index) => `${TOPICS[index % TOPICS.length]}-${JOBS[index % JOBS.length]}-${index}`;
const about = (index) =>
  `Guides the ${JOBS[index % JOBS.length]} of a ${TOPICS[index % TOPICS.length]} project, step by step. ` +
  `Use it when the user asks about ${TOPICS[(index * 3) % TOPICS.length]}, wants a second opinion on a change, ` +
  `or needs a checklist before release number ${index} goes out to customers.`;

/** Half are skills, and half are plugins that are hosted elsewhere. */
function catalogue() {
  const half = Array.from({ length: ENTRIES / 2 }, (_, index) => index);
  const skills = half.map((index) => [
    `skills/${nameOf(index)}/SKILL.md`,
    `---\nname: ${nameOf(index)}\ndescription: ${about(index)}\n---\nDo it.\n`,
  ]);
  const plugins = half.map((index) => ({
    name: nameOf(index + ENTRIES / 2),
    description: about(index + ENTRIES / 2),
    source: { source: "github", repo: `acme/plugin-${index}` },
  }));
  return new Map([...skills, [".claude-plugin/marketplace.json", JSON.stringify({ name: "acme", plugins })]]);
}

// The benchmark waits for palm without turning its event loop, so the services answer from a thread.
if (!isMainThread && workerData?.port) {
  const names = Array.from({ length: 200 }, (_, index) => nameOf(index));
  const skills = skillsIndex(names.map((name) => ({ source: "acme/skills", name })));
  const servers = mcpRegistry(
    names.map((name, index) => ({ name: `io.example/${name}`, description: about(index) })),
  );
  const server = createServer((request, response) =>
    (request.url.startsWith("/api/") ? skills : servers)(request, response),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  Atomics.store(workerData.port, 0, server.address().port);
  Atomics.notify(workerData.port, 0);
}

const port = new Int32Array(new SharedArrayBuffer(4));

function servicesUrl() {
  if (port[0] === 0) new Worker(new URL(import.meta.url), { workerData: { port } }).unref();
  if (Atomics.wait(port, 0, 0, 20_000) === "timed-out") throw new Error("The services did not start.");
  return `http://127.0.0.1:${port[0]}`;
}

/** `words` are searched for, after one other search if it `isWarm`. `best` is how the first hit's name starts. */
const scenario = (words, best, isWarm) => ({
  source: catalogue,
  before: () => [],
  timed(url, { project, env, git, palm }) {
    Object.assign(env, { PALM_SKILLS_API: servicesUrl(), PALM_MCP_REGISTRY: servicesUrl() });
    // So git refuses the built-in catalogues, each time, and nothing leaves the machine.
    git("config", "--global", "protocol.https.allow", "never");
    writeFileSync(join(project, "palm.yaml"), `targets: [claude]\ncatalogs: ["${url}"]\n`);
    if (isWarm) palm(["search", "docker"]);
    return ["search", ...words, "--json"];
  },
  verify(_project, _files, stdout) {
    const { items, warnings } = JSON.parse(stdout);
    const unexpected = warnings.filter(({ message }) => !message.includes("https://github.com/"));
    if (!items[0].name.startsWith(best) || items[0].foundIn !== "catalog" || unexpected.length > 0)
      throw new Error(`The search went wrong: ${stdout}`);
  },
});

export const SEARCH = {
  "search-5000-warm": scenario(["postgres", "migration"], "postgres-migration", true),
  "search-5000-warm-typo": scenario(["terrafrom", "project"], "terraform", true),
  "search-5000-first": scenario(["postgres", "migration"], "postgres-migration", false),
};
