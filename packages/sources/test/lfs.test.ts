import { createHash } from "node:crypto";
import { contentOf } from "@palm/core/internal";
import { describe, expect, test } from "vitest";
import { executable } from "../../../apps/cli/test/support/world";
import { HAS_GIT_LFS, served, textAt } from "./support";

const LOGO = "not really a picture\n";
const idOf = (text) => createHash("sha256").update(text).digest("hex");
const pointerTo = (text) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${idOf(text)}\nsize ${text.length}\n`;
const FILES = { "logo.png": pointerTo(LOGO), "lost.png": pointerTo("never pushed") };

/** Git LFS's batch API, on a server that has only the logo. */
function withLfs({ request, response, input, smart }) {
  if (request.url === "/logo") return response.end(LOGO);
  if (!request.url.endsWith("/objects/batch")) return smart();
  const download = { href: `http://${request.headers.host}/logo` };
  const objects = JSON.parse(input).objects.map((object) =>
    object.oid === idOf(LOGO)
      ? { ...object, actions: { download } }
      : { ...object, error: { code: 404, message: "Object does not exist" } },
  );
  response
    .writeHead(200, { "Content-Type": "application/vnd.git-lfs+json" })
    .end(JSON.stringify({ objects }));
}

describe.skipIf(!HAS_GIT_LFS)("with git-lfs installed", () => {
  test("a pointer is read as its content, which the cache keeps", async () => {
    const { open, tip, env } = await served(withLfs, FILES);
    expect(await textAt(open({ env: { ...env, GIT_LFS_SKIP_SMUDGE: "1" } }), tip, "logo.png")).toBe(LOGO);
    expect(await textAt(open({ offline: true }), tip, "logo.png")).toBe(LOGO);
  });

  test("a file that the server lacks is refused by name, and the others are read", async () => {
    const { open, tip } = await served(withLfs, FILES);
    const contents = await (await open().tree(tip)).read(["logo.png", "lost.png"]);
    expect(Buffer.from(contentOf(contents, "logo.png")).toString()).toBe(LOGO);
    expect(() => contentOf(contents, "lost.png")).toThrow(/lost\.png .* LFS server does not have it/);
  });
});

test("without git-lfs, a pointer is refused by name", async () => {
  const { open, tip, folder, env } = await served(withLfs, FILES);
  // git finds its own commands through GIT_EXEC_PATH, and so needs no PATH.
  const git = `#!/bin/sh\nPATH=/nowhere exec "$(PATH='${env.PATH}' command -v git)" "$@"\n`;
  const PATH = folder("bin").write({ git: executable(git) }).path;
  const contents = await (await open({ env: { ...env, PATH } }).tree(tip)).read(["logo.png"]);
  expect(() => contentOf(contents, "logo.png")).toThrow(/logo\.png .* git-lfs is not installed/);
});
