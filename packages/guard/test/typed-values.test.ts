import { referenceSecrets, referenceTypedValues } from "@palm/guard/internal";
import { describe, expect, test } from "vitest";

const HEX = "9f3c1a7be2d04c68a5b1e07d3f92c846";
const COMMIT = `${HEX}0a1b2c3d`;
const UUID = "3b9d6f0e-52c1-4a7e-9d38-c60f1e7a24b5";
const JWT = ["eyJhbGciOiJub25lIn0", "eyJzdWIiOiJtZSJ9", "c2lnbmVk"].join(".");

const server = (fields) => ({
  kind: "mcp",
  name: "db",
  args: [],
  env: {},
  headers: {},
  extra: {},
  ...fields,
});
const typed = (fields, strictness = "strict") => referenceTypedValues(server(fields), strictness);
const line = (text) => ({ command: text.split(" ")[0], args: text.split(" ").slice(1) });

describe("a variable or header", () => {
  const secrets = [
    ["DB_PW", "swordfish"],
    ["PGPASS", "debug"],
    ["DOOR_PIN", "4711"],
    ["BANK_SESSION", "abc"],
    ["ACME", HEX],
    ["HOOK", `https://chat.example/hooks/1/${HEX}`],
    ["ALERT_WEBHOOK_URL", "https://chat.example/api"],
    ["ORACLE", "scott/tiger@db.example"],
    ["API_TOKEN", "/ab/c9"],
    ["DB_PASSWORD", "ab${cd}"],
    ["DB_PW", "${DB_PW:-swordfish}"],
    ["DATABASE_URL", "postgres://app:ab/cd@${DB_HOST}/app"],
    ["MYSQL_PASS_ROOT", "Sup3rS3cret"],
    ["MYSQL_PASS_ROOT", "abc"],
    ["API_TOKENS", "abc123,def456"],
    ["GITHUB_TOKEN_ENV", "hunter2x"],
  ];
  const unknown = [
    ["WIFI", "swordfish"],
    ["CARD", "4000123412341234"],
    ["NOTIFY_URL", "https://push.example/mytopic"],
    ["DB_URL", "admin:hunter2x"],
    ["DB_CONFIG", "admin:hunter2x"],
  ];

  test.each([...secrets, ...unknown])("%s=%s becomes a reference", (name, value) => {
    expect(typed({ env: { [name]: value } }).server.env).toEqual({ [name]: `\${${name}}` });
  });

  test("only a value with a sign of a secret is a likely one", () => {
    const isLikely = ([name, value]) => typed({ env: { [name]: value } }, "likely").secrets.length > 0;
    expect([...secrets, ...unknown].filter(isLikely)).toEqual(secrets);
  });

  test.each([
    ["ANYTHING", "debug"],
    ["ANYTHING", "8080"],
    ["TEAM", "web"],
    ["LC_ALL", "en_US.UTF-8"],
    ["USE_AUTH", "false"],
    ["MAX_TOKENS", "4096"],
    ["SESSION_TIMEOUT", "30s"],
    ["MODE", "fast"],
    ["AWS_REGION", "eu-west-1"],
    ["API_URL", "https://api.example.com/v1"],
    ["PASSWORD_FILE", "/run/password"],
    ["GOOGLE_APPLICATION_CREDENTIALS", "/etc/keys/app.json"],
    ["GOOGLE_APPLICATION_CREDENTIALS", "sa.json"],
    ["GITHUB_TOKEN_ENV", "CI_TOKEN"],
    ["AUTH_TYPE", "bearer"],
    ["TOKEN_URL", "https://login.example/token"],
    ["DB_HOST", "db.example:5432"],
    ["MODEL", "small:8b"],
    ["DATA", "${HOME}/data"],
    ["DATABASE_URL", "postgres://app:${DB_PW}@db.example/app"],
    ["LEVEL", "${LEVEL:-info}"],
  ])("%s=%s stays", (name, value) => {
    expect(typed({ env: { [name]: value } })).toMatchObject({
      server: { env: { [name]: value } },
      variables: [],
    });
  });

  test("a header keeps its scheme, and a media type stays", () => {
    const headers = { "X-Access-Jwt": JWT, Authorization: "Bearer abc", Accept: "application/json" };
    expect(typed({ headers }).server.headers).toEqual({
      "X-Access-Jwt": "${DB_ACCESS_JWT}",
      Authorization: "Bearer ${DB_TOKEN}",
      Accept: "application/json",
    });
  });

  test("a name that every shell sets is not referred to, since it would have another value", () => {
    expect(typed({ env: { USER: "reporting" } }).server.env).toEqual({ USER: "${DB_USER}" });
  });

  test.each(["AWS_PROFILE", "KUBECONFIG", "NODE_OPTIONS", "HTTPS_PROXY", "DISPLAY", "DOCKER_HOST"])(
    "%s, which a shell may set to something less restricted, gets the server's prefix",
    (name) => {
      expect(typed({ env: { [name]: "sandbox ro!" } }).server.env).toEqual({ [name]: `\${DB_${name}}` });
    },
  );
});

describe("an argument or URL", () => {
  test.each([
    ["db -p swordfish", "swordfish"],
    ["npx -y db-mcp -p swordfish", "swordfish"],
    ["db -p 471100", "471100"],
    ["mysql -pswordfish", "swordfish"],
    ["db --pin 4711", "4711"],
    [`db -k ${HEX}`, HEX],
    [`db ${HEX}`, HEX],
    [`db ${UUID}`, UUID],
    [`db ${JWT}`, "eyJ"],
    ["db app:swordfish@tcp(db.example)/app", "swordfish"],
    ["db scott/swordfish@orcl", "swordfish"],
    ["db postgres://app:sword/fish@db.example/app", "fish"],
    ["db postgres://app:$wordfish@db.example/app", "wordfish"],
    ["db Server=db;Password=sword#fish;Port=1", "fish"],
    ["docker run -e DB_PW=swordfish image", "swordfish"],
    ['db {"pw":"swordfish"}', "swordfish"],
    [`proxy https://db.example/${UUID}/sse`, UUID],
    ["db -p @dmin123", "dmin"],
    ["db -P hunter2x", "hunter"],
    ["db -u app -p sword-fish", "fish"],
    ["db -u admin:hunter2x", "hunter"],
    ["db --user=admin:hunter2x", "hunter"],
    [`db --secret-id ${UUID}`, UUID],
    ["db --password -abc123", "abc"],
    ["docker run --env=BAR=hunter2y image", "hunter"],
    ['db {"pin":123456}', "123456"],
    ["db 123456789:AAHsomeLettersOfAMadeUpBotToken-abc", "AAH"],
    ["db https://db.example/mcp?k=hunter4x", "hunter"],
  ])("%s loses its secret", (text, secret) => {
    const { server: cleaned, variables } = typed(line(text));
    expect(JSON.stringify(cleaned)).not.toContain(secret);
    expect(variables).toHaveLength(1);
  });

  test.each([
    [`https://db.example/${UUID}/mcp`, "https://db.example/${DB_KEY}/mcp"],
    [`https://db.example/s/${HEX}`, "https://db.example/s/${DB_KEY}"],
    ["https://db.example/mcp?code=swordfish&page=2", "https://db.example/mcp?code=${DB_CODE}&page=2"],
  ])("%s loses its secret", (url, expected) => {
    expect(typed({ url }).server.url).toBe(expected);
  });

  test.each([
    `npx -y db-mcp@${COMMIT}`,
    `npx github:acme/db#${COMMIT}`,
    `uvx --from git+https://git.example:8443/acme/db@${COMMIT} db`,
    `uvx --from git+ssh://git@git.example/acme/db.git@${COMMIT} db`,
    `deno run https://git.example/acme/db/raw/${COMMIT}/main.ts`,
    `docker run -p 8080:80 registry.example/db:1@sha256:${HEX}${HEX}`,
    `docker run acme/db:${COMMIT}`,
    `db --rev ${COMMIT} --commit=${COMMIT} --tenant-id ${UUID}`,
    "npx -y -p db-mcp@1.0.0 db",
    "npx @acme/db@latest acme/db@v2 npm:db@1.0.0",
    "go run git.example/acme/db@dev",
    "db -p 5432 git@git.example:acme/db.git",
    "db postgres://app:${DB_PW}@db.example/app",
    `db /var/cache/${HEX}/db.sqlite`,
    "npx acme/srv@canary",
    "npx -y acme/srv@my-branch",
    "npx firebase-tools mcp -p my-project",
    "npx nx run-many -p frontend",
    "db --auth interactive --credentials credentials.json",
    "db --auth=interactive --secret-id prod/db --token-file token --max-tokens 4096",
    "db --password --verbose -P 3306",
    "docker run -u 1000:1000 -P acme/db",
    "db https://db.example/mcp?features=docs,sql&api-version=2024preview&project=shop-12",
  ])("%s stays", (text) => {
    const result = typed(line(text));
    expect(result).toMatchObject({ server: line(text), variables: [] });
    expect(referenceSecrets(result.server).server).toMatchObject(line(text));
  });

  test("a quoted password goes whole", () => {
    const dsn = "host=h user=u password='a b c'";
    const cleaned = "host=h user=u password='${DB_PASSWORD}'";
    expect(typed({ command: "db", args: [dsn] }).server.args).toEqual([cleaned]);
    expect(typed({ command: "sh", args: ["-c", `db ${dsn}`] }).server.args[1]).toBe(`db ${cleaned}`);
  });

  test("a shell's script loses its secret, and keeps what it computes", () => {
    const args = ["-c", "DB_PW=$(cat pw) exec db -p swordfish --pin $PIN"];
    expect(typed({ command: "sh", args }).server.args[1]).toBe(
      "DB_PW=$(cat pw) exec db -p ${DB_PASSWORD} --pin $PIN",
    );
  });
});

test("from a private file, only switches and plain settings stay", () => {
  const fields = {
    ...line("db k7x2m9qa https://db.example/mcp?team=blue"),
    env: { LOG: "debug", PORT: "80", DB_HOST: "db.corp.example", DOOR: "4711" },
  };
  expect(typed(fields).variables).toEqual([]);
  const { args, env } = typed(fields, "private").server;
  expect(args).toEqual(["${DB_KEY}", "https://db.example/mcp?team=${DB_TEAM}"]);
  expect(env).toEqual({ LOG: "debug", PORT: "80", DB_HOST: "${DB_HOST}", DOOR: "${DOOR}" });
});

describe("a value that is marked literal", () => {
  test("stays, also when palm.yaml is read again", () => {
    const fields = { ...line("db --token abc"), env: { API_KEY: "abc" }, literal: ["API_KEY", "token"] };
    expect(typed(fields).server).toMatchObject(fields);
    expect(referenceSecrets(server(fields)).server).toMatchObject(fields);
  });

  test("does not free an argument of the same name", () => {
    const { server: cleaned } = typed({ ...line(`db ${HEX}`), env: { KEY: "abc" }, literal: ["KEY"] });
    expect(cleaned).toMatchObject({ args: ["${DB_KEY}"], env: { KEY: "abc" } });
  });
});

test("the rule for sources knows none of the further shapes, since trusted hashes depend on it", () => {
  const fields = { ...line(`db -p swordfish ${HEX} ${UUID}`), env: { DB_PW: "swordfish" } };
  expect(referenceSecrets(server(fields))).toMatchObject({ server: fields, variables: [] });
});
