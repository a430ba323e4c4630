import { lineAt } from "@palm/core/internal";

/** Where a secret is. */
export interface Secret {
  /** What it is, such as "GitHub token". The value itself is never reported. */
  name: string;
  line: number;
}

// Only formats at their full length: documentation is full of shortened and made-up tokens.
// A token's start ends with a character that is rare in prose, and `MAYBE_TOKEN` looks for those alone.
type VendorToken = readonly [name: string, start: `${string}${"_" | "-" | "A"}`, rest: string];

const VENDOR_TOKENS: readonly VendorToken[] = [
  ["GitHub token", "gh[pousr]_", "[A-Za-z0-9]{36}"],
  ["GitHub token", "github_", "pat_[A-Za-z0-9]{22}_[A-Za-z0-9]{59}"],
  ["GitLab token", "glpat-", "[\\w-]{20}"],
  ["npm token", "npm_", "[A-Za-z0-9]{36}"],
  ["AWS access key", "A", "[KS]IA[A-Z0-9]{16}"],
  ["Google API key", "A", "Iza[\\w-]{35}"],
  ["Stripe key", "[sr]k_", "live_[A-Za-z0-9]{24,200}"],
  ["Slack token", "xox[abprs]-", "\\d{10,14}-\\d{10,14}-(?:\\d{10,14}-)?[A-Za-z0-9]{24,64}"],
  ["Anthropic key", "sk-", "ant-[a-z]{3,8}\\d\\d-[\\w-]{80,200}"],
  ["OpenAI key", "sk-", "(?:proj|svcacct|admin)-[\\w-]{48,200}"],
  ["OpenAI key", "sk-", "[A-Za-z0-9]{48}"],
  ["Hugging Face token", "hf_", "[A-Za-z]{34}"],
];

const TOKEN = new RegExp(
  `\\b(?:${VENDOR_TOKENS.map(([, start, rest]) => `(${start}${rest})`).join("|")})(?!\\w)`,
  "g",
);
const MAYBE_TOKEN = new RegExp(
  `[_A-](?:${VENDOR_TOKENS.map(([, start, rest]) => `(?<=${start})${rest}`).join("|")})`,
);
const KEY_HEADER = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const PLACEHOLDER_CUE = /example|sample|placeholder|your|dummy|fake|redacted|xxxx|12345|abcde|a1b2c3/i;

/** Full-length vendor tokens and private keys with a body. Placeholders in documentation are none. */
export function findSecrets(text: string): Secret[] {
  return [...findTokens(text), ...findPrivateKeys(text)];
}

// One finding is enough to act on, and a file of thousands must not cost a line count each.
const MAX_FINDINGS = 10;

function findTokens(text: string): Secret[] {
  if (!MAYBE_TOKEN.test(text)) return [];
  return [...text.matchAll(TOKEN)]
    .filter(([token]) => !isMadeUp(token))
    .slice(0, MAX_FINDINGS)
    .map((match) => ({
      name: VENDOR_TOKENS[match.slice(1).findIndex(Boolean)]?.[0] ?? "token",
      line: lineAt(text, match.index),
    }));
}

function findPrivateKeys(text: string): Secret[] {
  const hasBody = (match: RegExpExecArray): boolean => {
    const start = match.index + match[0].length;
    const [rest = ""] = text.slice(start, start + 1000).split("-----END");
    const body = rest.match(/[A-Za-z0-9+/]{40,}/g)?.join("") ?? "";
    return body.length >= 60 && !rest.includes("...") && new Set(body).size > 16;
  };
  return [...text.matchAll(KEY_HEADER)]
    .filter(hasBody)
    .slice(0, MAX_FINDINGS)
    .map((match) => ({ name: "private key", line: lineAt(text, match.index) }));
}

function isMadeUp(token: string): boolean {
  return PLACEHOLDER_CUE.test(token) || new Set(token.slice(-16)).size < 5;
}

// In a config there is no documentation to protect, so a vendor's prefix is enough.
const TOKEN_PREFIX =
  /\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|[sr]k_(?:live|test)_|AIza|AKIA)[\w-]{12,}/g;

/** Replaces everything in a config value that looks like a vendor's token. */
export function replaceTokens(value: string, replacement: (token: string) => string): string {
  return value
    .replace(TOKEN, (token) => replacement(token))
    .replace(TOKEN_PREFIX, (token) => (/\d/.test(token) ? replacement(token) : token));
}
