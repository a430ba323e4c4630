// Config files as a person writes them, one for each format. Each holds the servers `docs` and `notes`, the
// hooks `lint` and `audit`, or all four. Switching off `docs` and `lint` takes out the lines marked `-` and
// puts in those marked `+`.

const SERVERS = ["mcp:docs", "mcp:notes"];
const HOOKS = ["hook:lint", "hook:audit"];

function config(holds, marked) {
  const lines = marked.split("\n").slice(1);
  const without = (mark) => lines.flatMap((line) => (line[0] === mark ? [] : line.slice(1))).join("\n");
  return { holds, on: without("+"), off: without("-") };
}

const REMARK = "// Keep these in order.";
/** Plain JSON has no comments, so people leave a key instead. */
const REMARK_KEY = '"_remark":   "Keep these in order.",';

const serverMap = (key, remark) => `
     ${remark}
     "${key}" : {
-        "docs": {
-            "command": "node",
-            "args": [ "docs.js" ]
-        },
         "notes": {"command":"node","args":["notes.js"]}
     }`;

const hookGroups = (event) => `
       "${event}": [
-        { "matcher": "x", "hooks": [{ "type": "command", "command": "sh lint.sh", "timeout": 20 }] },
         { "hooks": [ { "command": "sh audit.sh", "type": "command" } ] }
       ]`;

const braces = (body) => `\n {${body}\n }\n`;

export const jsonServers = (key = "mcpServers") => config(SERVERS, braces(serverMap(key, REMARK_KEY)));

export const commentedServers = (key) => config(SERVERS, braces(serverMap(key, REMARK)));

export const groupedHooks = (event = "PreToolUse") =>
  config(HOOKS, braces(`\n     "hooks": {${hookGroups(event)}\n     }`));

/** Codex trusts hooks by position, so the one that goes leaves an empty group. */
export const POSITIONAL_HOOKS = config(
  HOOKS,
  braces(`\n     "hooks": {${hookGroups("PreToolUse")}\n     }`).replace(
    /^-.*/m,
    '$&\n+        { "matcher": "", "hooks": [] },',
  ),
);

export const BARE_EVENTS = config(HOOKS, braces(hookGroups("PreToolUse")));

export const settings = (event) =>
  config(
    [...SERVERS, ...HOOKS],
    braces(
      `${serverMap("mcpServers", REMARK)},\n     /* Mine. */\n     "hooks": {${hookGroups(event)}\n     }`,
    ),
  );

export const flatHooks = (event, key = "command") =>
  config(
    HOOKS,
    `
 {
 \t"version": 1,
 \t"hooks": {
 \t\t"${event}": [
-\t\t\t{ "${key}": "sh lint.sh" },
 \t\t\t{ "${key}": "sh audit.sh" }
 \t\t]
 \t}
 }`,
  );

export const NAMED_HOOKS = config(
  HOOKS,
  `
 {
-  "lint": { "PreToolUse": [{ "matcher": "run_command", "hooks": [{ "type": "command", "command": "sh lint.sh" }] }] },
   "audit": { "Stop": [{ "type": "command", "command": "sh audit.sh" }] }
 }
`,
);

export const flaggedServers = (flag, ...lines) =>
  config(
    SERVERS,
    `
 {${lines.map((line) => `\n${line}`).join("")}
   "mcpServers": {
     "docs": {
       "command": "node",
-      "args": ["docs.js"]
+      "args": ["docs.js"],
+      ${flag}
     },
     "notes": {"command":"node","args":["notes.js"]}
   }
 }
`,
  );

export const KIRO_HOOKS = config(
  HOOKS,
  `
 {
   "version": "v1",
   "hooks": [
     {
       "name": "lint",
       "trigger": "PreToolUse",
-      "action": { "type": "command", "command": "sh lint.sh" }
+      "action": { "type": "command", "command": "sh lint.sh" },
+      "enabled": false
     },
     { "name": "audit", "trigger": "PreToolUse", "action": { "type": "command", "command": "sh audit.sh" } }
   ]
 }
`,
);

export const OPENCODE = config(
  SERVERS,
  `
 {
   // Local ones only.
   "mcp": {
-    "docs": { "type": "local", "command": ["node", "docs.js"] },
     "notes": { "type": "local", "command": ["node", "notes.js"], }, // slow to start
   },
 }
`,
);

export const CODEX = config(
  SERVERS,
  `
 # Set by hand.
 model   = 'large'

-[mcp_servers.docs]
-command = "node"   # from the PATH
-args = [ "docs.js" ]
-
 [mcp_servers.notes]
 command = 'node'
 args = ['notes.js']
`,
);

export const GROK = config(
  SERVERS,
  `
 # Set by hand.
 model = 'large'
+disabled_mcp_servers = ["docs"]

 [mcp_servers.docs]
 command = "node"   # from the PATH
 args = [ "docs.js" ]
+enabled = false

 [mcp_servers.notes]
 command = 'node'
 args = ['notes.js']
`,
);

/** For a file whose entries are switched off by a list in another. */
export const untouched = ({ holds, on }) => ({ holds, on, off: on });

export const HERMES = config(
  [...SERVERS, ...HOOKS],
  `
 # Set by hand.
 hooks:
   pre_tool_call:
-    - {matcher: terminal, command: sh lint.sh}
     - command: 'sh audit.sh'   # every tool

 mcp_servers:
   docs:
     command: node
     args: [ docs.js ]
+    enabled: false
   notes: {command: node, args: [notes.js]}
+skills:
+  disabled: [tidy]
`,
);

export const DSH = config(
  SERVERS,
  `
 # Set by hand.
 - insert:
     - id: my-docs
       name: "@deepseek-ai/dsh-mcp-client"
       config: {serverName: docs, transport: stdio, command: node, args: [docs.js], env: {K: !!js process.env.K}}
     - id: my-notes   # slow to start
       name: '@deepseek-ai/dsh-mcp-client'
       config: {serverName: notes, transport: stdio, command: node, args: [notes.js]}
     - id: no-server
       name: some-other-plugin
       config: {serverName: other, command: node}
+- id: my-docs
+  disabled: true
`,
);

export const OPENCLAW = config(
  SERVERS,
  `
 // Set by hand.
 {
   mcp: {
     servers: {
       docs: {
         command: 'node',
         args: ['docs.js'],
+        "enabled": false,
       },
       notes: { command: 'node', args: ['notes.js'] }, /* slow to start */
     },
   },
 }
`,
);

export const PENGUIN = config(
  SERVERS,
  `
 # Set by hand.
 tools:
   mcpServers:
-    - {name: docs, config: {command: node, args: [docs.js]}}
     - name: notes   # slow to start
       config: {command: node, args: [notes.js]}
`,
);
