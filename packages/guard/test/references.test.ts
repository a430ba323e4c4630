import { referenceSecrets } from "@palm/guard/internal";
import { expect, test } from "vitest";

const VALUE = "hunter2hunter2";
const server = (fields) => ({
  kind: "mcp",
  name: "db",
  args: [],
  env: {},
  headers: {},
  extra: {},
  ...fields,
});

test.each([
  { env: { PGPASSWORD: VALUE } },
  { env: { GITHUB_TOKEN_RO: VALUE } },
  { env: { HEADERS: `{"Authorization": "Bearer ${VALUE}"}` } },
  { env: { TOKEN: `\${TOKEN:-${VALUE}}` } },
  { url: `https://${VALUE}@example.com/mcp` },
  { url: `https://example.com/mcp?api_key=${VALUE}&page=2` },
  { args: [`Server=db;User Id=sa;Password=${VALUE}`] },
  { args: [`postgres://app:${VALUE}@localhost/app`] },
  { args: ["-c", `serve --api-key ${VALUE}`] },
  { args: ["--header", `X-Api-Key: ${VALUE}`] },
  { extra: { oauth: { clientId: "public", clientSecret: VALUE } } },
])("takes the secret out of %j", (fields) => {
  expect(JSON.stringify(referenceSecrets(server(fields)).server)).not.toContain(VALUE);
});

test.each([
  { env: { TOKEN_URL: "https://example.com/token", PASSWORD_FILE: "/run/password", LOG_LEVEL: "debug" } },
  { env: { API_KEY: "${API_KEY}", MAX_TOKENS: "4096" } },
  { args: ["-e", "GITHUB_TOKEN", "--port", "8080", "image@sha256:0f3a"] },
  { headers: { Authorization: "Bearer ${TOKEN}", Accept: "application/json" } },
])("leaves %j as it is", (fields) => {
  expect(referenceSecrets(server(fields))).toMatchObject({ server: fields, variables: [] });
});
