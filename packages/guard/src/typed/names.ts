import { variableName } from "@palm/core/internal";

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;
const endingIn = (words: string): RegExp => new RegExp(`(?:^|_)${anyOf(words)}$`);

const SECRET_WORD = new RegExp(
  `(?:TOKENS?|SECRETS?|PASS(?:WORDS?|WD|PHRASE|CODE)?|PWD?|APIKEY|(?:^|_)${anyOf(`
    KEY PIN PAT OTP TOTP CREDS? CREDENTIALS? AUTH AUTHORIZATION BEARER COOKIES? SESSION SID JWT
    LICEN[CS]E SALT MNEMONIC WEBHOOK DSN SIG SIGNATURE`)})\\d?(?:_|$)|(?:^|_)CODE$`,
);

/** A webhook's URL and a session's id are credentials, although other URLs and ids are not. */
const CAPABILITY = /WEBHOOK_UR[LI]$|SESSION_ID$/;

export const NUMBER = /^-?\d{1,9}(?:\.\d{1,9}){0,3}(?:ms|[smhd]|[kmg]b?)?$/i;

const WORDS = /^\/?\w{1,24}(?:(?:[./+-]{1,2}|, ?)\w{1,24}){0,12}\/?$/;
const TAGGED_WORDS = /^\w{1,24}(?:(?:[./:+-]{1,2}|, ?)\w{1,24}){0,12}$/;
const LETTERS = /^(?:[a-z]{1,24}|v?\d{1,4})(?:[ ,./:_-](?:[a-z]{1,24}|\d{1,4})){0,12}$/i;
const ADDRESS =
  /^(?:[a-z]{2,12}:\/\/)?[\w.-]{1,200}(?::\d{1,5})?(?:\/(?:api|v\d{1,2}|\d{1,2}|mcp|sse|graphql|token))*\/?$/;

interface SettingRule {
  ending: RegExp;
  /** The values that are plainly harmless under such a name. */
  harmless?: RegExp;
  /** The values that are only about a secret, where the name also has a secret word: `TOKEN_URL=https://…`. */
  aboutSecret: RegExp;
}

/** Endings for a value that names something public, however random it looks. */
const IDENTIFIER = endingIn("ID REV REVISION REF COMMIT SHA SHA256 CHECKSUM DIGEST TENANT AUDIENCE");

/** What a name's ending says of its value. An ending counts only for a value of that kind. */
const SETTINGS: readonly SettingRule[] = [
  {
    ending: endingIn("URL URI ENDPOINT HOST HOSTNAME"),
    harmless: ADDRESS,
    aboutSecret: /:\/\/|^\/|^localhost|^[\w-]{1,80}\.[\w.-]{1,200}(?::\d{1,5})?$/,
  },
  { ending: endingIn("FILE PATH DIR DIRECTORY FOLDER"), harmless: WORDS, aboutSecret: /[/\\.]|^[a-z_-]+$/ },
  { ending: endingIn("ROOT HOME CONFIG"), harmless: WORDS, aboutSecret: /^\/[a-z]+\// },
  {
    ending: endingIn("ENV ENVIRONMENT VAR"),
    harmless: WORDS,
    aboutSecret: /^(?:[A-Z][A-Z0-9_]*|dev|test|staging|prod(?:uction)?)$/,
  },
  {
    ending: endingIn(`
      PORT LIMIT BUDGET COUNT SIZE BYTES TOKENS RETRIES TTL TIMEOUT INTERVAL MS SEC SECONDS (?:EXIT|STATUS)_CODE`),
    harmless: NUMBER,
    aboutSecret: NUMBER,
  },
  { ending: endingIn("MODEL SCOPES?"), harmless: TAGGED_WORDS, aboutSecret: /:\/\/|^[a-z ,.:_-]+$/i },
  {
    ending: endingIn(`
      NAME MODE LEVEL LOG TYPE METHOD FORMAT ENCODING CHARSET TRANSPORT PROTOCOL SCHEME PROVIDER REGION ZONE TZ
      TIMEZONE LANG LANGUAGE LOCALE LC_[A-Z]+ VERSION ACCEPT TOOLSETS? (?:COUNTRY|LANGUAGE|CURRENCY)_CODE`),
    harmless: WORDS,
    aboutSecret: LETTERS,
  },
  { ending: endingIn("HEADER"), aboutSecret: /^[a-z-]+$/i },
  { ending: IDENTIFIER, aboutSecret: LETTERS },
  {
    ending: endingIn("AUTH"),
    aboutSecret:
      /^(?:interactive|browser|device(?:-?code)?|basic|bearer|token|api-?key|sso|oidc|iam|azcli|env|auto|default)$/i,
  },
];

/** A switch that turns a secret off, or takes it from elsewhere. */
const NO_SECRET = /^NO_|BYPASS|_STDIN$/;

/** Whether a name says that this value is a secret. */
export function soundsSecret(name: string, value: string): boolean {
  const words = variableName(name);
  return (
    CAPABILITY.test(words) ||
    (SECRET_WORD.test(words) && !NO_SECRET.test(words) && !isAboutSecret(name, value))
  );
}

export function isAboutSecret(name: string, value: string): boolean {
  return settingFor(name)?.aboutSecret.test(value) === true;
}

/** Whether a name is a setting's, and the value is of the kind that the name calls for. */
export function isSetting(name: string, value: string): boolean {
  return settingFor(name)?.harmless?.test(value) === true;
}

export function namesIdentifier(name: string): boolean {
  return IDENTIFIER.test(variableName(name));
}

function settingFor(name: string): SettingRule | undefined {
  const words = variableName(name);
  return SETTINGS.find(({ ending }) => ending.test(words));
}
