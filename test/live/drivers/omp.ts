import { ACP, type Driver } from "./driver.js";
import { models } from "./pi.js";

export const omp: Driver = {
  id: "omp",
  launch: ({ installed, node, bun = "", model, skill }) => ({
    command: [
      // With -p it takes `/skill:name` for plain text.
      ...(skill ? [node, ACP, `/skill:${skill}`] : []),
      bun,
      `${installed}/node_modules/.bin/omp`,
      ...(skill ? ["acp"] : ["--no-session", "-p", "hello"]),
      ...["--model", "mock/model"],
    ],
    env: {},
    approvals: { ".omp/agent/models.yml": JSON.stringify(models(model)) },
  }),
  shell: (command) => ({ name: "bash", input: { command } }),
  delegate: (agent) => ({ name: "task", input: { context: "None", tasks: [{ agent, task: "Go" }] } }),
  finish: { name: "yield", input: { data: "done" } },
  read: (path) => ({ name: "read", input: { path } }),
  serverScript: ({ name, tool }) => ({
    name: "write",
    input: { path: `xd://mcp__${name.replaceAll("-", "_")}_${tool}`, content: "{}" },
    waitsFor: `_${tool} — `,
  }),
  fileTools: { read: "read", write: "edit" },
  agentsKeepServers: true,
  lacksFilters: ["includeTools"],
  commandHooks: "none",
  serversFromSubfolder: false,
};
