// Usage: turn.mjs <the folder whose node_modules holds @cursor/sdk>
// Runs one prompt in the working folder, with the project's and the user's settings and plugins.
import { pathToFileURL } from "node:url";

const { Agent } = await import(
  pathToFileURL(`${process.argv[2]}/node_modules/@cursor/sdk/dist/esm/index.js`).href
);
const local = { cwd: process.cwd(), settingSources: ["project", "user", "plugins"] };
const agent = await Agent.create({ model: { id: "mock" }, local });
const result = await (await agent.send("hello")).wait();
console.log(JSON.stringify(result));
process.exit(result.status === "finished" ? 0 : 1);
