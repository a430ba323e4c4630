import { isSameRepository, parseAddress, withoutCredentials } from "@palm/sources/internal";
import { expect, test } from "vitest";

const KIT = "https://github.com/acme/kit";

test.each([
  ["acme/kit", { name: "acme/kit", url: KIT, root: undefined, ref: undefined }],
  ["acme/kit.git#^1.2", { name: "acme/kit", url: KIT, ref: "^1.2" }],
  ["acme/kit.js", { url: `${KIT}.js` }],
  ["acme/kit/sub/dir/#feature/x", { name: "acme/kit/sub/dir", url: KIT, root: "sub/dir", ref: "feature/x" }],
  [`${KIT}/tree/main/my%20skills/`, { url: KIT, refAndRoot: "main/my skills" }],
  [`${KIT}/blob/v1/skills/a/SKILL.md?plain=1`, { url: KIT, refAndRoot: "v1/skills/a" }],
  ["https://example.com/a/kit.git#v1", { name: "kit", url: "https://example.com/a/kit.git", ref: "v1" }],
  ["ssh://git@example.com:2222/kit/", { name: "kit", url: "ssh://git@example.com:2222/kit/" }],
  ["git@example.com:kit.git#main", { name: "kit", url: "git@example.com:kit.git", ref: "main" }],
  ["file:///srv/kit/.git", { name: "kit", url: "file:///srv/kit/.git" }],
])("%s is a repository", (text, address) => {
  expect(parseAddress(text)).toMatchObject({ type: "git", ...address });
});

test.each([".", "./kit", "./c#", "../kit", "/srv/kit", "~/kit"])("%s is a folder", (path) => {
  expect(parseAddress(path)).toEqual({ type: "folder", path });
});

test("a bare word is left for palm.yaml to explain", () => {
  expect(parseAddress("acme-kit")).toBeUndefined();
});

test.each([
  "--upload-pack=x",
  "ext::sh -c x",
  "fd::3",
  "ftp://example.com/kit",
  "ssh://-oProxyCommand=x/kit",
  "git@example.com:-x",
  "https://example.com/kit\nx",
  "acme/kit#--upload-pack=x",
  "acme/kit/../other",
  "acme/kit/.git",
])("%j is refused", (text) => {
  expect(() => parseAddress(text)).toThrow(expect.objectContaining({ code: "E_UNSAFE" }));
});

test.each([
  ["https://me:hunter2@example.com/kit", "https://example.com/kit"],
  ["https://hunter2@example.com/kit", "https://example.com/kit"],
  ["https://me:p@hunter2@example.com/kit", "https://example.com/kit"],
  ["ssh://git:hunter2@example.com/kit", "ssh://git@example.com/kit"],
])("the credentials in %s stay out of the URL that is saved", (login, url) => {
  expect(parseAddress(login)).toMatchObject({ name: "kit", url, login });
  expect(withoutCredentials(`fatal: could not read '${login}'`)).toBe(`fatal: could not read '${url}'`);
});

test.each(["HTTPS://me:hunter2@example.com/kit", "htps://me:hunter2@example.com/kit"])(
  "refusing %s does not print its password",
  (text) => {
    expect(() => parseAddress(text)).toThrow("example.com/kit");
    expect(() => parseAddress(text)).not.toThrow("hunter2");
  },
);

test("a trailing .git or slash names the same repository", () => {
  const urls = [`${KIT}.git`, `${KIT}/`, `${KIT}-2`];
  expect(urls.map((url) => isSameRepository(url, KIT))).toEqual([true, true, false]);
});
