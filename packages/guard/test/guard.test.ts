import { encode } from "@palm/core/internal";
import { findHiddenCharacters, findSecrets, inspectFile } from "@palm/guard/internal";
import { describe, expect, test } from "vitest";

// Tokens are put together at run time, so that no scanner takes this file for a leak.
const filler = (length, alphabet = "Q7mZ2kR9vT4bN8wLc") => alphabet.repeat(length).slice(0, length);
const GITHUB = `ghp_${filler(36)}`;
const pem = (body, type = "RSA ") =>
  [`-----BEGIN ${type}PRIVATE`, ` KEY-----\n${body}\n-----END ${type}PRIVATE`, " KEY-----"].join("");
const KEY_BODY = `${filler(64)}\n${filler(64, "pH3sJ6dG1fY5uE0aX")}`;

describe("secrets", () => {
  test.each([
    ["GitHub token", "ghp_", filler(36)],
    ["GitHub token", "github_pat_", `${filler(22)}_${filler(59)}`],
    ["GitLab token", "glpat-", filler(20)],
    ["npm token", "npm_", filler(36)],
    ["AWS access key", "AKIA", filler(16).toUpperCase()],
    ["Google API key", "AIza", filler(35)],
    ["Stripe key", "sk_live_", filler(24)],
    ["Slack token", "xoxb-", `${filler(12, "90817")}-${filler(13, "72635")}-${filler(24)}`],
    ["Anthropic key", "sk-ant-api03-", filler(95)],
    ["OpenAI key", "sk-proj-", filler(120)],
    ["Hugging Face token", "hf_", filler(34, "QmZkRvTbN")],
  ])("finds a full-length %s (%s), and not a shortened one", (name, prefix, rest) => {
    expect(findSecrets(`# Setup\nKEY="${prefix}${rest}"\n`)).toEqual([{ name, line: 2 }]);
    expect(findSecrets(`KEY="${prefix}${rest.slice(0, 12)}"`)).toEqual([]);
  });

  test.each([
    ["a PEM file", pem(KEY_BODY)],
    ["an OpenSSH file", pem(KEY_BODY, "OPENSSH ")],
    ["a JSON string", JSON.stringify({ private_key: pem(KEY_BODY, "") })],
  ])("finds a private key in %s", (_, text) => {
    expect(findSecrets(text)).toEqual([{ name: "private key", line: 1 }]);
  });

  test.each([
    ["a run of x", `ghp_${"x".repeat(36)}`],
    ["a run of zeros", `ghp_${"0".repeat(36)}`],
    ["a token that says example", `AKIA${filler(9).toUpperCase()}EXAMPLE`],
    ["a token that says your", `ghp_YourToken${filler(27)}`],
    ["a test-mode key", `sk_test_${filler(24)}`],
    ["a word that ends in sk-", `task-${filler(48)}`],
    ["an assigned password", 'password = "correct-horse-battery"'],
    ["a bearer header", `Authorization: Bearer ${filler(30)}`],
    ["a login in a URL", "postgres://admin:hunter2@db.example.com/app"],
    ["a key with no body", pem("<paste the key here>")],
    ["a key cut short", pem(`${filler(64)}...`)],
  ])("passes over %s", (_, text) => {
    expect(findSecrets(text)).toEqual([]);
  });

  test("a placeholder does not hide a real token after it", () => {
    expect(findSecrets(`ghp_${"x".repeat(36)}\n`.repeat(20) + GITHUB)).toEqual([
      { name: "GitHub token", line: 21 },
    ]);
  });
});

describe("hidden characters", () => {
  const tags = (text) =>
    [...text].map((letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join("");

  test.each([
    ["bidirectional", "U+202E", "\u202e"],
    ["bidirectional", "U+2066", "\u2066"],
    ["tag", "U+E0068", tags("hi")],
    ["tag", "U+E0072", `\u{1f3f4}${tags("run this")}\u{e007f}`],
    ["invisible", "U+200B", "\u200b"],
    ["invisible", "U+FEFF", "\ufeff"],
  ])("finds the %s character %s", (type, codePoint, text) => {
    expect(findHiddenCharacters(`one\ntwo${text}`)).toEqual([{ type, codePoint, line: 2 }]);
  });

  test.each([
    ["a byte order mark", "\ufeffText"],
    ["emoji with joiners and selectors", "\u{1f469}\u200d\u{1f4bb} \u26a0\ufe0f"],
    ["the flag of Wales", `\u{1f3f4}${tags("gbwls")}\u{e007f}`],
    ["right-to-left text", "שלום"],
  ])("passes over %s", (_, text) => {
    expect(findHiddenCharacters(text)).toEqual([]);
  });
});

describe("a file to copy", () => {
  const inspecting = (path, text) => () => inspectFile(path, encode(text));

  test("is refused for a secret, which the message locates and does not repeat", () => {
    const refused = inspecting("a/run.sh", `\n${GITHUB}`);
    expect(refused).toThrow(expect.objectContaining({ code: "E_SECRET" }));
    expect(refused).toThrow("a/run.sh:2");
    expect(refused).not.toThrow(GITHUB.slice(4, 12));
  });

  test.each([
    ["its text", "a.md", "a\u202eb"],
    ["its name", "a\u202e.md", ""],
    ["Markdown that holds a NUL", "a.md", "\0\u202e"],
    ["the name of a binary file", "a\u202egnp.exe", "\0"],
  ])("is refused for a direction override in %s", (_, path, text) => {
    expect(inspecting(path, text)).toThrow(expect.objectContaining({ code: "E_UNSAFE" }));
  });

  test("gets only a warning for a zero-width space", () => {
    expect(inspectFile("a.md", encode("a\u200b"))).toMatchObject([
      { code: "hidden-unicode", level: "warning", path: "a.md" },
    ]);
  });

  test("is not read as text when it is an image", () => {
    expect(inspectFile("a.png", encode("\0\u202e"))).toEqual([]);
  });
});
