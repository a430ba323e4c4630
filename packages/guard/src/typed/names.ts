import { variableName } from "@palm/core/internal";

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;
const endingIn = (words: string): RegExp => new RegExp(`(?:^|_)${anyOf(words)}$`);

const SECRET_WORD = new RegExp(
  `(?:TOKEN|SECRET|PASS(?:WORD|WD|PHRASE|CODE)?|PWD?|APIKEY|(?:^|_)${anyOf(`
    KEY PIN PAT OTP TOTP CREDS? CREDENTIALS? AUTH AUTHORIZATION BEARER COOKIES? SESSION SID JWT
    LICEN[CS]E SALT MNEMONIC WEBHOOK DSN SIG SIGNATURE`)})\\d?(?:_|$)|(?:^|_)CODE$`,
);

/** Even the address or the id of these lets its holder in. */
const CAPABILITY = /WEBHOOK_UR[LI]$|SESSION_ID$/;

/** Endings that say what kind of setting a value is. `TOKEN_URL` and `PASSWORD_FILE` are about a secret, and are none. */
const SETTING = endingIn(`
  URL URI ENDPOINT HOST HOSTNAME PORT FILE PATH DIR DIRECTORY FOLDER ROOT HOME CONFIG NAME MODE LEVEL LOG ENV
  ENVIRONMENT TYPE METHOD FORMAT ENCODING TRANSPORT PROTOCOL SCHEME PROVIDER MODEL REGION ZONE TZ TIMEZONE LANG
  LANGUAGE LOCALE LC_[A-Z]+ VERSION ACCEPT SCOPES? TOOLSETS? LIMIT BUDGET COUNT SIZE BYTES TOKENS RETRIES TTL TIMEOUT
  INTERVAL MS SEC SECONDS (?:EXIT|STATUS|COUNTRY|LANGUAGE|CURRENCY)_CODE`);

/** Endings for a value that names something public, however random it looks. */
const IDENTIFIER = endingIn("ID REV REVISION REF COMMIT SHA SHA256 CHECKSUM DIGEST");

const NO_SECRET = /^NO_|BYPASS|_(?:HEADER|VAR|STDIN)$/;

export function soundsSecret(name: string): boolean {
  const words = variableName(name);
  const isAbout = [SETTING, IDENTIFIER, NO_SECRET].some((pattern) => pattern.test(words));
  return CAPABILITY.test(words) || (SECRET_WORD.test(words) && !isAbout);
}

export function namesSetting(name: string): boolean {
  return SETTING.test(variableName(name));
}

export function namesIdentifier(name: string): boolean {
  return IDENTIFIER.test(variableName(name));
}
