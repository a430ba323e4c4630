import { type Driver, MADE_UP_KEY } from "./driver.js";

export const models = (model: string) => ({
  providers: {
    mock: {
      baseUrl: `${model}/v1`,
      api: "openai-completions",
      apiKey: MADE_UP_KEY,
      models: [{ id: "model" }],
    },
  },
});

export const pi: Driver = {
  id: "pi",
  launch: ({ installed, node, model, project, skill }) => ({
    command: [
      node,
      `${installed}/node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js`,
      ...["--model", "mock/model", "--no-session", "-p", skill ? `/skill:${skill}` : "hello"],
    ],
    env: { PI_OFFLINE: "1", PI_SKIP_VERSION_CHECK: "1" },
    approvals: {
      ".pi/agent/models.json": JSON.stringify(models(model)),
      ".pi/agent/trust.json": JSON.stringify({ [project]: true }),
    },
  }),
  shell: (command) => ({ name: "bash", input: { command } }),
  serverScript: ({ name, tool }) => ({
    name: "codemode",
    input: { code: `return await tools.mcp__${name.replaceAll("-", "_")}__${tool}({})` },
  }),
  commandHooks: "none",
  serversFromSubfolder: false,
};
