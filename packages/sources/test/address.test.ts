import { withTypedName } from "@palm/core/internal";
import { isSameRepository, parseAddress, withoutCredentials } from "@palm/sources/internal";
import { expect, test } from "vitest";

const KIT = "https://github.com/acme/kit";

test.each([
  ["acme/kit", { name: "acme/kit", url: KIT, root: undefined, ref: undefined }],
  ["acme/kit.git#^1.2", { name: "acme/kit", url: KIT, ref: "^1.2" }],
  ["acme/kit.js", { url: `${KIT}.js` }],
  ["acme/kit/sub/dir/#feature/x", { name: "acme/kit/sub/dir", url: KIT, root: "sub/dir", ref: "feature/x" }],
  [`${KIT}/pull/3/files`, { url: KIT }],
  [`${KIT}/archive/refs/tags/v1.0.0.zip`, { url: KIT, place: { refAndPath: "v1.0.0" } }],
  [`${KIT}/tree/main/my%20skills/`, { url: KIT, place: { refAndPath: "main/my skills" } }],
  [`${KIT}/blob/v1/skills/a/SKILL.md?plain=1`, { url: KIT, place: { refAndPath: "v1/skills/a/SKILL.md" } }],
  ["github.com/acme/kit", { name: "acme/kit", url: KIT, isShorthand: true }],
  ["www.github.com/acme/kit.git#v1", { name: "acme/kit", url: KIT, ref: "v1" }],
  ["github.com/acme/kit/sub", { name: "acme/kit/sub", url: KIT, root: "sub" }],
  ["git.example.com/group/sub/kit", { name: "kit", url: "https://git.example.com/group/sub/kit" }],
  [`${KIT}?tab=readme-ov-file#usage`, { url: KIT, mayBeAnchor: true }],
  ["work:acme/kit.git#v1", { name: "kit", url: "work:acme/kit.git", ref: "v1" }],
  ["github:acme/kit", { url: "github:acme/kit", otherwise: { name: "acme/kit", url: KIT } }],
  ["git+ssh://git@example.com:2222/acme/kit.git", { url: "ssh://git@example.com:2222/acme/kit.git" }],
  ["git+ssh://git@example.com:acme/kit.git", { url: "git@example.com:acme/kit.git" }],
  ["git+https://example.com/kit.git", { url: "https://example.com/kit.git" }],
  ["https://example.com/a/b/src/kit.git", { url: "https://example.com/a/b/src/kit.git", place: undefined }],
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

const HOST = "https://git.example.com";
const JOINED = { refAndPath: "feature/x/skills/a" };
const APART = { ref: "feature/x", path: "skills/a" };

test.each([
  [`${HOST}/acme/kit/tree/feature/x/skills/a`, `${HOST}/acme/kit`, JOINED],
  [`${HOST}/acme/kit/raw/refs/heads/feature/x/skills/a`, `${HOST}/acme/kit`, JOINED],
  [`${HOST}/raw/acme/kit/feature/x/skills/a`, `${HOST}/acme/kit`, JOINED],
  ["https://raw.git.example.com/acme/kit/feature/x/skills/a", `${HOST}/acme/kit`, JOINED],
  ["https://raw.githubusercontent.com/acme/kit/refs/heads/feature/x/skills/a?token=T", KIT, JOINED],
  [`${KIT}/releases/tag/a%401.0.0`, KIT, { refAndPath: "a@1.0.0" }],
  [`${KIT}/commit/abc1234`, KIT, { refAndPath: "abc1234" }],
  [`${KIT}/tree/main/src/branch/x`, KIT, { refAndPath: "main/src/branch/x" }],
  [`${HOST}/group/src/kit/-/tree/feature/x/skills/a?ref_type=heads`, `${HOST}/group/src/kit`, JOINED],
  [`${HOST}/group/kit/-/raw/feature%2Fx/skills/a?inline=false`, `${HOST}/group/kit`, JOINED],
  [`${HOST}/acme/kit/src/feature/x/skills/a/`, `${HOST}/acme/kit`, JOINED],
  [
    `${HOST}/acme/kit/src/abc1234/a?at=feature%2Fx`,
    `${HOST}/acme/kit`,
    { refAndPath: "abc1234/a", ref: "feature/x" },
  ],
  [
    `${HOST}/projects/ACME/repos/kit/browse/skills/a?at=refs%2Fheads%2Ffeature%2Fx`,
    `${HOST}/scm/acme/kit.git`,
    APART,
  ],
  [`${HOST}/users/me/repos/kit/raw/skills/a?at=feature/x`, `${HOST}/scm/~me/kit.git`, APART],
  [
    `${HOST}/org/app/_git/kit?path=/skills/a&version=GBfeature/x&_a=contents`,
    `${HOST}/org/app/_git/kit`,
    APART,
  ],
  [
    `${HOST}/org/app/_apis/git/repositories/kit/items?path=/skills/a&versionDescriptor%5Bversion%5D=feature/x`,
    `${HOST}/org/app/_git/kit`,
    APART,
  ],
  [`${HOST}/org/app/_git/kit`, `${HOST}/org/app/_git/kit`, undefined],
  [`${HOST}/gitea/acme/kit/src/branch/feature/x/skills/a`, `${HOST}/gitea/acme/kit`, JOINED],
  [`${HOST}/acme/kit/raw/tag/v1/skills/a`, `${HOST}/acme/kit`, { refAndPath: "v1/skills/a" }],
])("the link %s shows a place in %s", (link, url, place) => {
  const address = parseAddress(link);
  expect({ url: address.url, place: address.place }).toEqual({ url, place });
});

test("a link's login goes with its clone URL, and its token goes nowhere", () => {
  const link = "https://me:hunter2@git.example.com/g/kit/-/raw/main/a.md?private_token=hunter2&inline=false";
  expect(parseAddress(link)).toMatchObject({
    url: `${HOST}/g/kit`,
    login: "https://me:hunter2@git.example.com/g/kit",
  });
  expect(withoutCredentials(link)).toBe(`${HOST}/g/kit/-/raw/main/a.md?inline=false`);
});

test.each(["acme-kit", "skill:tdd", "agent:backend/reviewer", "my.kit"])(
  "%s is left for palm.yaml to explain",
  (text) => {
    expect(parseAddress(text)).toBeUndefined();
  },
);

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

test.each([
  ["acme/kit@tdd#v1", { source: "acme/kit#v1", names: ["tdd"] }],
  ["git@example.com:kit.git@tdd", { source: "git@example.com:kit.git", names: ["tdd"] }],
  ["acme/kit#a@1.0.0", {}],
  ["acme/kit/packs/web@2", {}],
  ["./kit@2", {}],
  ["git@example.com:kit.git", {}],
])("in %s, an @ gives %j", (source, expected) => {
  expect(withTypedName({ source })).toEqual({ source, ...expected });
});
