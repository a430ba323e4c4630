import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { executable } from "../../../apps/cli/test/support/world";
import { processesWith, served, textAt } from "./support";

const withoutProtocolHeader = ({ request, smart }) => {
  delete request.headers["git-protocol"];
  smart();
};

test.each([
  ["a dumb server", ({ dumb }) => dumb(), false],
  ["a proxy that strips the protocol header", withoutProtocolHeader, false],
  ["that proxy before a server that filters", withoutProtocolHeader, true],
])("%s gives its tip, an older commit and a short id", async (_, answer, filters) => {
  const { open, kit, first, tip, requests } = await served(answer);
  kit.git("config", "uploadpack.allowFilter", String(filters));
  const repository = open();
  expect((await repository.refs()).branches.get("main")).toBe(tip);
  expect(await textAt(repository, tip)).toBe("second\n");
  expect(await textAt(repository, first)).toBe("first\n");
  expect(await repository.fetch(first.slice(0, 8))).toBe(first);
  expect(requests.length).toBeLessThan(60);
  expect(await textAt(open({ offline: true }), first)).toBe("first\n");
});

test("a login may take longer than git may otherwise be silent", async () => {
  const { open, tip, folder, configureGit } = await served(({ request, response, smart }) =>
    request.headers.authorization ? smart() : response.writeHead(401, { "WWW-Authenticate": "Basic" }).end(),
  );
  const helper = '#!/bin/sh\n[ "$1" = get ] || exit 0\nsleep 1.2\necho username=me\necho password=x\n';
  configureGit("credential.helper", `${folder("bin").write({ slow: executable(helper) }).path}/slow`);
  expect((await open({ timeoutMs: 500 }).refs()).branches.get("main")).toBe(tip);
});

describe("a passing fault", () => {
  const status =
    (code) =>
    ({ response }) =>
      response.writeHead(code).end();
  const FAULTS = [
    ["a 429", status(429), /limiting requests/],
    ["a 502", status(502), /server error/],
    ["a dropped connection", ({ request }) => request.socket.destroy(), /dropped the connection/],
  ];

  test.each(FAULTS)("%s is tried again, in the listing and in the fetch", async (_, fail) => {
    let packs = 0;
    const { open, tip } = await served((exchange) =>
      exchange.count === 1 || (exchange.input.includes("want") && ++packs < 3)
        ? fail(exchange)
        : exchange.smart(),
    );
    const repository = open();
    await repository.refs();
    expect(await textAt(repository, tip)).toBe("second\n");
  });

  test.each(FAULTS)("%s that lasts is named after four tries", async (_, fail, message) => {
    const { open, requests } = await served(fail);
    await expect(open().refs()).rejects.toMatchObject({
      code: "E_NETWORK",
      message: expect.stringMatching(message),
    });
    expect(requests).toHaveLength(4);
  });

  test("a pack that is cut off halfway is fetched again", async () => {
    let packs = 0;
    const { open, tip } = await served(({ input, smart, response }) =>
      input.includes("want") && ++packs === 1
        ? smart((body) => response.write(body.subarray(0, body.length - 60), () => response.destroy()))
        : smart(),
    );
    expect(await textAt(open(), tip)).toBe("second\n");
    expect(packs).toBe(2);
  });

  test("a server that asks for a long pause is not asked again", async () => {
    const { open, requests } = await served(({ response }) =>
      response.writeHead(429, { "Retry-After": "3600" }).end(),
    );
    await expect(open().refs()).rejects.toThrow(/limiting requests/);
    expect(requests).toHaveLength(1);
  });
});

describe("a lasting fault", () => {
  const page = (response, text) => response.writeHead(200, { "Content-Type": "text/html" }).end(text);

  test.each([
    ["a sign-in page", ({ response }) => page(response, "<html>Sign in</html>\n")],
    ["a sign-in page with tabs", ({ response }) => page(response, "<html>\n\t<p>Sign in</p>\n</html>\n")],
    [
      "a redirect to a sign-in page",
      ({ request, response }) =>
        request.url === "/login"
          ? page(response, "Sign in")
          : response.writeHead(302, { Location: "/login" }).end(),
    ],
  ])("%s is named, for a listing and for a locked commit", async (_, answer) => {
    const { open, tip } = await served(answer);
    await expect(open().refs()).rejects.toThrow(/sign-in page/);
    await expect(open().fetch(tip)).rejects.toThrow(/sign-in page/);
  });

  test("a missing repository is asked for once", async () => {
    const { open, requests } = await served(({ response }) => response.writeHead(404).end());
    await expect(open().refs()).rejects.toMatchObject({ code: "E_NOT_FOUND" });
    expect(requests).toHaveLength(1);
  });

  test("an old git is named", async () => {
    const { open, tip, folder, env } = await served(({ smart }) => smart());
    const real = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
    const refusal = "echo 'error: unknown option `no-write-fetch-head'\\' >&2; exit 129";
    const git = `#!/bin/sh\ncase "$*" in *--no-write-fetch-head*) ${refusal};; esac\nexec ${real} "$@"\n`;
    const PATH = `${folder("bin").write({ git: executable(git) }).path}:${env.PATH}`;
    await expect(open({ env: { ...env, PATH } }).fetch(tip)).rejects.toThrow(/needs git 2\.29/);
  });

  test("a fetch that stalls leaves no process, and no commit in the cache", async () => {
    let running = [];
    const { open, tip, url, cache } = await served(({ input, smart }) => {
      if (input.includes("want")) running = processesWith(url);
      else smart();
    });
    await expect(open({ timeoutMs: 700 }).fetch(tip)).rejects.toThrow(/stopped answering/);
    expect(running).not.toEqual([]);
    await expect.poll(() => processesWith(url)).toEqual([]);
    expect(cache.files()).toEqual([".gitignore"]);
  });
});
