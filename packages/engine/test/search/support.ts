import { once } from "node:events";
import { createServer } from "node:http";
import { search } from "@palm/engine";
import { onTestFinished } from "vitest";
import { layered } from "../layers/support";

export { mcpRegistry, skillsIndex } from "../../../../scripts/lib/search-services.mjs";

export const described = (name, description) => ({
  [`skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\nDo it.\n`,
});

export const marketplace = (...plugins) => ({
  ".claude-plugin/marketplace.json": JSON.stringify({ name: "acme", owner: { name: "Acme" }, plugins }),
});

/** A server on loopback, with the paths that it was asked for. */
export async function serve(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** A project with these further lines in its `palm.yaml`. The mirror lacks the built-in catalogues unless given. */
export function searching(lines, sources) {
  const world = layered(`targets: [claude]\n${lines}\n`, sources);
  const find = (query, { kind, ...context } = {}) =>
    search({ ...world.context, ...context }, { query, kind });
  const commands = async (...args) => (await find(...args)).items.map(({ install }) => install);
  return { ...world, find, commands };
}

/** The messages of a result, but for those about the built-in catalogues. */
export const said = ({ notes }) =>
  notes
    .map(({ message }) => message)
    .filter((text) => !/^The catalogue (anthropics|github|cursor)\//.test(text));
